"""Expressions over CUDA's functions and types. The results' types are folded in too."""

from random import Random

from generated.pieces import Piece, fold

ROUNDINGS = ["rn", "rz", "ru", "rd"]
# I and U stand for an operand of 32 bits, L and W for one of 64, each signed and unsigned.
INTEGER_CALLS = [
    "__ffs(I)",
    "__ffsll(L)",
    "__popc(U)",
    "__popcll(W)",
    "__clz(I)",
    "__clzll(L)",
    "__brev(U)",
    "__brevll(W)",
    "__mul24(I,I)",
    "__umul24(U,U)",
    "__mulhi(I,I)",
    "__umulhi(U,U)",
    "__mul64hi(L,L)",
    "__umul64hi(W,W)",
    "__hadd(I,I)",
    "__rhadd(I,I)",
    "__uhadd(U,U)",
    "__urhadd(U,U)",
    "__sad(I,I,U)",
    "__usad(U,U,U)",
    "__byte_perm(U,U,U&0x7777)",
    "__funnelshift_l(U,U,U)",
    "__funnelshift_r(U,U,U)",
    "__funnelshift_lc(U,U,U)",
    "__funnelshift_rc(U,U,U)",
    "min(I,I)",
    "max(U,U)",
    "min(I,U)",
    "max(U,I)",
    "min(L,L)",
    "max(W,W)",
    "min(L,W)",
    "max(W,L)",
    "umin(U,U)",
    "umax(U,U)",
    "llmin(L,L)",
    "ullmax(W,W)",
    "abs(I/2)",
    "llabs(L/2)",
    "__dp4a(I,I,I/2)",
    "__dp4a(U,U,U)",
    "__vadd2(U,U)",
    "__vabsdiffu4(U,U)",
    "__vmaxs2(U,U)",
    "__vcmpgtu4(U,U)",
    "__vsubss4(U,U)",
]
OPERANDS = {"I": "int", "U": "unsigned", "L": "long long", "W": "u64"}


def word(rng: Random, depth: int) -> str:
    if depth == 0:
        return rng.choice(["r", "~r", "r >> 27", "h", "h >> 9", "r << 24", "0", "-1", "lane"])
    return "".join(
        f"({OPERANDS[c]})({word(rng, rng.randrange(depth))})" if c in OPERANDS else c
        for c in rng.choice(INTEGER_CALLS)
    )


def integers(rng: Random, _name: str) -> Piece:
    return Piece("", f"auto v = {word(rng, 2)}; {fold('v', 'sizeof v', 'decltype(v)(-1) < 0')}")


def narrow(rng: Random, _name: str) -> Piece:
    type_, short = rng.choice([("__half", "half"), ("__nv_bfloat16", "bfloat16")])
    other = "__nv_bfloat16" if short == "half" else "__half"

    def value() -> str:
        number = f"(int)(r >> {rng.randint(0, 12)} & 0xffff) - 30000"
        real = f"({number}) / {rng.choice([1, 8, 64, 4096])}.0"
        return rng.choice(
            [
                f"__float2{short}_{rng.choice(ROUNDINGS)}({real}f)",
                f"__int2{short}_{rng.choice(ROUNDINGS)}({number})",
                f"__double2{short}({real})",
                f"{real}f",
                real,
                number,
                f"(short)({number})",
            ]
        )

    pair = f"{type_}2"
    results = [
        *(f"a {sign} b" for sign in ["+", "-", "*", "<", ">=", "=="]),
        *(f"__h{name}(a, b)" for name in ["add", "mul", "max", "min", "ltu", "add_sat"]),
        *(f"__{short}2{to}_{rng.choice(ROUNDINGS)}(a)" for to in ["int", "uint", "short", "ll"]),
        *(f"({to})a" for to in ["int", "unsigned", "long long", "bool", "double", other]),
        *(f"{name}(a)" for name in ["-", "__habs", "hfloor", "hceil", "hrint", "htrunc"]),
        f"static_cast<{other}>(b)",
        f"__{short}_as_ushort(a)",
        "__hfma(a, b, a)",
        "(p + p).y",
        "__lowhigh2highlow(p).x",
        "__hmul2(p, p).x",
        "__hlt2(p, __lowhigh2highlow(p)).x",
        "__high2float(p)",
        f"__{short}22float2(p).y",
    ]
    made = rng.choice([f"{pair} p(a, b);", f"{pair} p = {{a, b}};", f"{pair} p; p.x = a; p.y = b;"])
    statements = f"{type_} a = {value()}, b; b = {value()}; {made}"
    return Piece("", f"{statements} {fold(*rng.sample(results, 4))}")


def sizes(rng: Random, _name: str) -> Piece:
    types = [rng.choice(["dim3", "uint3"]) for _ in range(2)]
    source = rng.choice(["threadIdx", "blockIdx", "blockDim", "gridDim", "{r, 2, 3}"])
    forms = ["T b = a;", "T b(a);", "T b; b = a;", "auto b = (T)a;", "auto b = static_cast<T>(a);"]
    second = rng.choice(forms).replace("T", types[1])
    return Piece("", f"{types[0]} a = {source}; {second} {fold('b.x', 'b.y', 'b.z')}")


def guards(rng: Random, name: str) -> Piece:
    test = rng.choice(
        [
            f"__CUDA_ARCH__ {rng.choice(['>=', '<', '=='])} {rng.choice([350, 700, 800, 900])}",
            "defined(__CUDA_ARCH__)",
            "!defined __CUDACC__",
            f"defined(__CUDA_ARCH__) && __CUDA_ARCH__ < {rng.choice([600, 890])}",
            f"CUDART_VERSION >= {rng.choice([9000, 12000, 99000])}",
            f"__CUDACC_VER_MAJOR__ > {rng.choice([10, 99])}",
            "defined(__CUDA_ARCH__) && !defined(USE_ROCM)",
            "defined(USE_HIP) || __CUDA_ARCH__ >= 700",
        ]
    )
    branches = f"#if {test}\n#define {name} 1\n#else\n#define {name} 2\n#endif"
    return Piece(branches, fold(name), True)
