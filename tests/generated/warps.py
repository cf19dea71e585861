"""Warp operations under control flow. Every mask names exactly the lanes that take part."""

from random import Random

from generated.pieces import Piece, fold

REDUCTIONS = ["add", "min", "max", "and", "or", "xor"]
TYPES = ["int", "unsigned", "long long", "float", "double", "short", "__half"]


def condition(rng: Random) -> str:
    return rng.choice(
        [
            f"r >> {rng.randint(0, 20)} & 1",
            f"lane < {rng.randint(1, 31)}",
            f"lane % {rng.randint(2, 5)}",
            "warp % 2",
            "(h + warp) % 3 == 0",
            "threadIdx.x >= warpSize / 2",
        ]
    )


def operation(rng: Random, mask: str) -> str:
    value = f"({rng.choice(TYPES)})(int)(h % 1000)"
    width, step = rng.choice([2, 4, 8, 16, 32]), rng.randint(1, 17)
    first, last = f"__ffs({mask}) - 1", f"31 - __clz({mask})"
    # A lane that does not take part gives no defined value.
    from_other = [
        (f"__shfl_xor_sync({mask}, {value}, {step})", f"lane ^ {step}"),
        (f"__shfl_down_sync({mask}, {value}, {step}, {width})", f"min(lane + {step}, 31)"),
        (f"__shfl_up_sync({mask}, {value}, {step}, {width})", f"max(lane - {step}, 0)"),
        (
            f"__shfl_sync({mask}, {value}, lane + {step}, {width})",
            f"lane & ~{width - 1} | (lane + {step}) % {width}",
        ),
    ]
    call, source = rng.choice(from_other)
    choices = [
        f"__shfl_sync({mask}, {value}, {rng.choice([first, last])})",
        f"__ballot_sync({mask}, {condition(rng)})",
        f"__popc(__ballot_sync({mask}, {condition(rng)}) & ((1u << lane) - 1))",
        f"__{rng.choice(['any', 'all', 'uni'])}_sync({mask}, {condition(rng)}) != 0",
        f"__match_any_sync({mask}, (int)(h % 3))",
        f"__reduce_{rng.choice(REDUCTIONS)}_sync({mask}, (unsigned)h)",
        f"__reduce_{rng.choice(['min', 'max'])}_sync({mask}, (int)h)",
    ]
    if rng.random() < 0.4:
        return f"{{ auto v = {call}; if ({mask} >> ({source}) & 1) {fold('v')} }}"
    return rng.choice([fold(rng.choice(choices))] * 7 + [f"__syncwarp({mask});"])


def block(rng: Random, mask: str, depth: int) -> str:
    return " ".join(statement(rng, mask, depth) for _ in range(rng.randint(1, 2)))


def statement(rng: Random, mask: str, depth: int) -> str:
    form = rng.choice(["if", "else", "loop", "break", "switch", "", ""]) if depth else ""
    if not form:
        return operation(rng, mask)
    inner, test = f"m{depth}", condition(rng)
    body = block(rng, inner, depth - 1)
    if form in ("if", "else"):
        text = f"bool c = {test}; unsigned {inner} = __ballot_sync({mask}, c); if (c) {{ {body} }}"
        if form == "else":
            text += f" else {{ {inner} ^= {mask}; {block(rng, inner, depth - 1)} }}"
        return f"{{ {text} }}"
    if form == "switch":
        key = rng.choice(["r % 3", "lane / 12", "warp % 3"])
        cases = f"case 0: {{ {body} }} break; case 1: {{ {block(rng, inner, depth - 1)} }}"
        peers = f"unsigned {inner} = __match_any_sync({mask}, {key});"
        return f"{{ {peers} switch ({key}) {{ {cases} }} }}"
    count = rng.choice(["r % 4", "lane / 10", "warp + 1"])
    step = f"{inner} = __ballot_sync({inner}, i < {count})"
    if form == "break":
        body = f"{step}; if (i >= {count}) break; {body}"
        return f"for (unsigned i = 0, {inner} = {mask};; i++) {{ {body} }}"
    return f"for (unsigned i = 0, {inner} = {mask}; {step}, i < {count}; i++) {{ {body} }}"


def control_flow(rng: Random, name: str) -> Piece:
    body = block(rng, "all", rng.randint(1, 2))
    parameters = "(u64 &h, unsigned r, int lane, int warp, unsigned all)"
    call = "(h, r, lane, warp, all);"
    return rng.choice(
        [
            Piece("", body),
            Piece(f"#define {name} {body}", name),
            Piece(f"__device__ __noinline__ void {name}{parameters} {{ {body} }}", name + call),
            Piece(
                f"template <int> __device__ void {name}{parameters} {{ {body} }}",
                f"{name}<1>{call}",
            ),
            Piece("", f"[&] {{ {body} }}();"),
        ]
    )


def tiles(rng: Random, _name: str) -> Piece:
    size = rng.choice([2, 4, 8, 16, 32])
    value = "(int)(h % 1000)"
    results = [
        "tile.thread_rank()",
        "tile.meta_group_rank()",
        f"tile.shfl({value}, {rng.randrange(size)})",
        f"tile.shfl_xor({value}, {rng.randrange(size)})",
        f"tile.shfl_down({value}, {rng.randrange(size)})",
        f"tile.shfl_up({value}, {rng.randrange(size)})",
        f"tile.ballot({condition(rng)})",
        f"tile.any({condition(rng)}) != 0",
        "tile.match_any((int)(h % 3))",
        f"cg::reduce(tile, {value}, cg::{rng.choice(['plus', 'less', 'greater'])}<int>())",
        f"cg::{rng.choice(['inclusive', 'exclusive'])}_scan(tile, {value})",
    ]
    tile = f"auto tile = cg::tiled_partition<{size}>(cg::this_thread_block());"
    test = rng.choice(["true", "warp % 2", f"lane / {size} % 3 != 1"])
    return Piece("", f"{tile} if (all == ~0u && {test}) {{ {fold(*rng.sample(results, 2))} }}")
