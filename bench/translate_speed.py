#!/usr/bin/env python3
"""Measures hipwright's CPU time on a tree beside any other tool's, in one run.

Each peer is a shell command in which {src} and {out} stand for the tree and a folder that does not
exist yet. Every tool gets a fresh copy of the tree, made outside the measurement.

    bench/translate_speed.py TREE --peer 'tool --from {src} --to {out}'
"""

import argparse
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build/bin/hipwright"


@dataclass(order=True)
class Cost:
    cpu: float
    user: float
    wall: float
    megabytes: float


def cost_of(command: str, folder: Path, statuses: tuple[int, ...]) -> Cost:
    os.sync()  # or the run would wait while the disk takes what was written before it
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, shell=True, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in statuses:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-2000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_utime, wall, usage.ru_maxrss / 1024)


def measure(command: str, tree: Path, scratch: Path | None, statuses: tuple[int, ...]) -> Cost:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        source, output = Path(folder, "src"), Path(folder, "out")
        shutil.copytree(tree, source, symlinks=True)
        for key, path in (("{src}", source), ("{out}", output)):
            command = command.replace(key, shlex.quote(str(path)))
        return cost_of(command, Path(folder), statuses)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--repeat", type=int, default=3, help="the cheapest of these counts")
    parser.add_argument("--scratch", type=Path, help="where to put the copies")
    args = parser.parse_args()
    tools = {"hipwright": (f"{shlex.quote(str(PROGRAM))} translate {{src}} -o {{out}}", (0, 1))}
    peers = {f"peer {i}": (command, (0,)) for i, command in enumerate(args.peer, 1)}
    totals = dict.fromkeys([*tools, *peers], 0.0)
    print(f"{'tree':16}{'tool':12}{'CPU s':>8}{'user s':>8}{'wall s':>8}{'MB':>6}{'ratio':>8}")
    for tree in args.trees:
        costs: dict[str, list[Cost]] = {name: [] for name in totals}
        for _ in range(args.repeat):
            for name, (command, statuses) in (tools | peers).items():
                costs[name].append(measure(command, tree, args.scratch, statuses))
        for name in totals:
            best = min(costs[name])
            totals[name] += best.cpu
            print(
                f"{tree.name:16}{name:12}{best.cpu:8.2f}{best.user:8.2f}{best.wall:8.2f}"
                f"{best.megabytes:6.0f}{best.cpu / min(costs['hipwright']).cpu:7.1f}x",
                flush=True,
            )
    for name, cpu in totals.items():
        print(f"{'all':16}{name:12}{cpu:8.2f}{cpu / totals['hipwright']:29.1f}x")


if __name__ == "__main__":
    main()
