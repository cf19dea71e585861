"""Runs seeded kernels as `cuda` and as `wave64`, and shrinks those whose results differ.

Usage, in tests/: python -m generated.sweep [--first N] [--kernels N] [--jobs N] [--state FILE]
"""

import argparse
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from generated import arithmetic, initializers, operators, warps
from generated.pieces import BOTH, Piece

PROGRAM = Path(__file__).parents[2] / "build/bin/hipwright"
BATCH = 100
MAKERS = [
    *[initializers.initializer, warps.control_flow] * 3,
    *[operators.operators, arithmetic.narrow, arithmetic.integers] * 2,
    initializers.generic_initializer,
    arithmetic.sizes,
    arithmetic.guards,
    warps.tiles,
]
BLOCKS = ["32", "64", "96", "48", "40", "128", "8, 8", "16, 6", "4, 4, 4", "24, 3"]
PRELUDE = f"""#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;
typedef unsigned long long u64;
{BOTH} __noinline__ void mix(u64 &h, u64 v) {{
    h = (h ^ v) * 0xbf58476d1ce4e5b9ull + 1;
    h ^= h >> 29;
}}
{BOTH} __noinline__ void mix(u64 &h, double v) {{
    if (v == v) {{ u64 w; memcpy(&w, &v, 8); mix(h, w); }}
}}
template <class T> {BOTH} void fold(u64 &h, T v) {{ mix(h, (u64)v); }}
{BOTH} inline void fold(u64 &h, double v) {{ mix(h, v); }}
{BOTH} inline void fold(u64 &h, float v) {{ mix(h, (double)v); }}
{BOTH} inline void fold(u64 &h, __half v) {{ fold(h, __half2float(v)); }}
{BOTH} inline void fold(u64 &h, __nv_bfloat16 v) {{ fold(h, __bfloat162float(v)); }}
struct Thread {{ u64 h; int lane, warp; unsigned all; }};
__device__ __noinline__ Thread this_thread() {{
    int id = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int left = blockDim.x * blockDim.y * blockDim.z - id / 32 * 32;
    Thread t = {{blockIdx.x, id % 32, id / 32, left < 32 ? (1u << left) - 1 : ~0u}};
    fold(t.h, id + 1000), fold(t.h, id);
    return t;
}}
#define THREAD Thread t = this_thread(); u64 h = t.h; unsigned r = h >> 8, all = t.all; \\
    int lane = t.lane, warp = t.warp
void show(int seed, u64 *sum, u64 on_host) {{
    int status = cudaDeviceSynchronize();
    printf("%d %d %llx %llx\\n", seed, status, *sum, on_host);
    *sum = 0;
}}
"""


@dataclass(frozen=True)
class Kernel:
    seed: int
    block: str
    pieces: tuple[Piece, ...]

    def text(self) -> str:
        def statements(pieces: list[Piece]) -> str:
            return "".join(f"    {{ {piece.statements} }}\n" for piece in pieces)

        return (
            "".join(f"{piece.declarations}\n" for piece in self.pieces if piece.declarations)
            + f"__global__ void kernel_{self.seed}(u64 *sum) {{\n    THREAD;\n"
            + statements(list(self.pieces))
            + "    atomicAdd(sum, h);\n}\n"
            + f"void run_{self.seed}(u64 *sum) {{\n    u64 h = 1; unsigned r = {self.seed} + 77;\n"
            + statements([piece for piece in self.pieces if piece.runs_on_host])
            + f"    kernel_{self.seed}<<<2, dim3({self.block})>>>(sum);\n"
            + f"    show({self.seed}, sum, h);\n}}\n"
        )


def generate(seed: int) -> Kernel:
    rng = Random(seed)
    pieces = [rng.choice(MAKERS)(rng, f"k{seed}p{i}") for i in range(rng.randint(1, 3))]
    return Kernel(seed, rng.choice(BLOCKS), tuple(pieces))


def program(kernels: list[Kernel]) -> str:
    calls = "".join(f"    run_{kernel.seed}(sum);\n" for kernel in kernels)
    main = (
        f"int main() {{\n    u64 *sum;\n    cudaMallocManaged(&sum, 8);\n    *sum = 0;\n{calls}}}\n"
    )
    return PRELUDE + "".join(kernel.text() for kernel in kernels) + main


def difference(kernels: list[Kernel], *port_options: str) -> tuple[str, list[Kernel]]:
    """What went wrong, if anything, and the kernels that may be to blame."""
    outputs = []
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "generated.cu")
        source.write_text(program(kernels))
        for device, options in (("cuda", ()), ("wave64", port_options)):
            command = [str(PROGRAM), "run", "--device", device, *options, str(source)]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            outputs.append(result.stdout.splitlines())
            if result.returncode or len(outputs[-1]) != len(kernels):
                return f"as {device}, status {result.returncode}:\n{result.stderr}", kernels
    rows = [row for row in zip(kernels, *outputs, strict=True) if row[1] != row[2]]
    text = "".join(f"cuda:   {original}\nwave64: {port}\n" for _, original, port in rows)
    return text, [kernel for kernel, _, _ in rows]


def shrink(suspects: list[Kernel], *port_options: str) -> list[Kernel]:
    """Halves the kernels, then drops pieces, for as long as a difference stays."""
    while len(suspects) > 1:
        halves = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        smaller = next(filter(None, (difference(half, *port_options)[1] for half in halves)), None)
        if not smaller:
            return suspects
        suspects = smaller
    kernel = suspects[0]
    for piece in kernel.pieces:
        rest = replace(kernel, pieces=tuple(p for p in kernel.pieces if p is not piece))
        if rest.pieces and difference([rest], *port_options)[1]:
            kernel = rest
    return [kernel]


def check(seeds: range, *port_options: str) -> str:
    """Empty if all agree; else the smallest kernel that does not, and how."""
    _, suspects = difference([generate(seed) for seed in seeds], *port_options)
    if not suspects:
        return ""
    smallest = shrink(suspects, *port_options)
    return "".join(kernel.text() for kernel in smallest) + difference(smallest, *port_options)[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--kernels", type=int, default=10_000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--state", type=Path, help="notes the batches that agree, to resume from")
    arguments = parser.parse_args()
    state, end = arguments.state, arguments.first + arguments.kernels
    batches = [range(n, min(n + BATCH, end)) for n in range(arguments.first, end, BATCH)]
    done = state.read_text().splitlines() if state and state.exists() else []
    batches = [batch for batch in batches if str(batch) not in done]
    failed = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for batch, report in zip(batches, pool.map(check, batches), strict=True):
            print(f"seeds {batch.start} to {batch.stop - 1}: {report or 'agree'}", flush=True)
            failed += bool(report)
            if state and not report:
                with state.open("a") as file:
                    print(batch, file=file)
    print(f"{failed} batches with a difference")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
