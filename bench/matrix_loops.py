#!/usr/bin/env python3
"""Measures the inner loops of ported matrix products for gfx942, beside one written with rocWMMA.

Nothing runs: the figures are those of the compiled code and of llvm-mca's model. The arguments are
other builds of hipwright, whose ports are shown too. ROCWMMA_FLAGS may say where rocWMMA is.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from instruction_counts import PROGRAM, find_hipcc

FOLDER = Path(__file__).resolve().parent / "matrices"
ROUNDS = 20


def inner_loop(kernel: str) -> list[str]:
    """The blocks of the longest loop, but for those that only a warp without its neighbour runs."""
    blocks = re.split(r"(?m)^(?=\.LBB|; %bb)", kernel)
    numbers = {block.partition(":")[0]: number for number, block in enumerate(blocks)}
    reached, waiting = set(), [0]
    while waiting:
        number = waiting.pop()
        if number in reached or number == len(blocks) or "s_swappc" in blocks[number]:
            continue
        reached.add(number)
        waiting += [numbers[label] for label in re.findall(r"branch\w* (\S+)", blocks[number])]
        waiting += [number + 1] * (not re.search(r"\ts_(branch|endpgm)", blocks[number]))
    loops: dict[str, list[str]] = {}
    for block in (blocks[number] for number in sorted(reached)):
        if found := re.search(r"^\.L(BB\w+):.*\n?.*Loop Header|in Loop: Header=(BB\w+)", block):
            loops.setdefault(found[1] or found[2], []).extend(
                re.findall(r"(?m)^\t([a-z]+_.*)", block)
            )
    return max(loops.values(), key=len)


def measure(source: Path, scratch: Path) -> tuple[int, ...]:
    assembly = scratch / "out.s"
    command = [find_hipcc(), "--offload-arch=gfx942", "-O3", "-S", "--cuda-device-only"]
    if source.suffix == ".hip":
        command += os.environ.get("ROCWMMA_FLAGS", "").split()
    subprocess.run([*command, str(source), "-o", str(assembly)], check=True, capture_output=True)
    kernel = assembly.read_text().partition("\ngemm:")[2]
    loop = inner_loop(kernel.partition(".Lfunc_end")[0])
    model = ["llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", f"-iterations={ROUNDS}"]
    said = subprocess.check_output(model, input="\n".join(loop), text=True)
    cycles = int(re.findall(r"Total Cycles: +(\d+)", said)[0]) // ROUNDS
    registers, spilled = (
        int(re.findall(rf"; {n}: (\d+)", kernel)[0]) for n in ("TotalNumVgprs", "ScratchSize")
    )
    return len(loop), sum("mfma" in line for line in loop), cycles, registers, spilled


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        rows = {"rocWMMA": measure(FOLDER / "rocwmma.hip", scratch)}
        for number, program in enumerate([str(PROGRAM), *sys.argv[1:]]):
            for kernel in ("wmma", "mma"):
                port = scratch / f"{kernel}{number}"
                command = [program, "translate", "-q", f"{FOLDER}/{kernel}.cu", "-o", str(port)]
                subprocess.run(command, check=True, capture_output=True)
                rows[f"{kernel}, build {number}" if number else kernel] = measure(
                    port / f"{kernel}.cu", scratch
                )
    titles = ["instructions", "MFMA", "cycles", "registers", "scratch", "cycles ratio"]
    print(f"{'':16}" + "".join(f"{title:>14}" for title in titles))
    for title, row in rows.items():
        print(
            f"{title:16}" + "".join(f"{n:14}" for n in row) + f"{row[2] / rows['rocWMMA'][2]:14.2f}"
        )


if __name__ == "__main__":
    main()
