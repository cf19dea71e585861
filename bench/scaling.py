#!/usr/bin/env python3
"""Measures reruns, one file from start to finish, and growth with size, as ratios in one run."""

import argparse
import shlex
import shutil
import tempfile
from pathlib import Path

from translate_speed import PROGRAM, Cost, cost_of


def cheapest(command: str, repeat: int, output: Path | None = None) -> Cost:
    """With `output`, each run starts without it."""
    costs = []
    for _ in range(repeat):
        if output:
            shutil.rmtree(output, ignore_errors=True)
        costs.append(cost_of(command, Path.cwd(), (0, 1)))
    return min(costs)


def translate(source: Path, output: Path | None = None) -> str:
    return shlex.join(map(str, [PROGRAM, "translate", source, *(["-o", output] if output else [])]))


def show(name: str, cost: Cost, base: Cost) -> None:
    print(
        f"{name:20}{cost.cpu:8.3f}{cost.wall:8.3f}{cost.megabytes:6.0f}"
        f"{cost.cpu / base.cpu:8.2f}{cost.wall / base.wall:8.2f}",
        flush=True,
    )


def measure_tree(tree: Path, scratch: Path, repeat: int) -> None:
    for copy in range(10):
        shutil.copytree(tree, scratch / f"ten/{copy}", symlinks=True)
    output = scratch / "out"
    first = cheapest(translate(scratch / "ten/0", output), repeat, output)
    show("tree", first, first)
    show("  again", cheapest(translate(scratch / "ten/0", output), repeat), first)
    show("  ten times", cheapest(translate(scratch / "ten", output), repeat, output), first)


def measure_file(file: Path, peer: str | None, scratch: Path, repeat: int) -> None:
    once = cheapest(translate(file), 5 * repeat)
    show("file", once, once)
    if peer:
        show("  peer", cheapest(f"{peer} {shlex.quote(str(file))}", 5 * repeat), once)
    text = file.read_bytes()
    long, longer = scratch / "long.cu", scratch / "longer.cu"
    long.write_bytes(text * ((2 << 20) // len(text)))
    longer.write_bytes(long.read_bytes() * 10)
    base = cheapest(translate(long), repeat)
    show("2 MB of it", base, base)
    show("  ten times", cheapest(translate(longer), repeat), base)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--peer", help="a command that prints the port of the file after it")
    parser.add_argument("--repeat", type=int, default=3, help="the cheapest of these counts")
    args = parser.parse_args()
    print(f"{'':20}{'CPU s':>8}{'wall s':>8}{'MB':>6}{'CPU x':>8}{'wall x':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        measure_file(args.file, args.peer, Path(scratch), args.repeat)
        measure_tree(args.tree, Path(scratch), args.repeat)


if __name__ == "__main__":
    main()
