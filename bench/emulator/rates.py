#!/usr/bin/env python3
"""Rates of three kernels in the emulator, beside a loop in C and PoCL, all on one processor.

PoCL (Debian: pocl-opencl-icd, ocl-icd-opencl-dev) is left out if it is not installed.
Then the processor time of `verify` on each kernel, over that of `run` on both sides, and over
that of the two executables alone, which have no cache to check.
`--threads N` gives the emulator and PoCL N processors.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
HIPWRIGHT = HERE.parent.parent / "build/bin/hipwright"
JOBS = ["add", "reduction", "product"]
TURNS = 3


def build(folder: Path) -> dict[str, Path]:
    emulate: list[str | Path] = [HIPWRIGHT, "run", HERE / "kernels.cu"]
    commands: dict[str, list[str | Path]] = {
        "C at -O2": ["cc", "-O2", HERE / "plain.c"],
        "PoCL": ["c++", "-O2", HERE / "opencl.cpp", "-lOpenCL"],
        "cuda": [*emulate],
        "wave64": [*emulate, "--device", "wave64"],
        "cuda --races": [*emulate, "--races"],
    }
    programs = {}
    for number, (name, command) in enumerate(commands.items()):
        program = folder / str(number)
        if subprocess.run([*command, "-o", program], check=name != "PoCL").returncode == 0:
            programs[name] = program
    return programs


def measure(programs: dict[str, Path], threads: int) -> dict[str, dict[str, float]]:
    variables = ["HIPWRIGHT_THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"]
    environment = os.environ | dict.fromkeys(variables, str(threads))
    rates: dict[str, dict[str, float]] = {name: {} for name in programs}
    for _ in range(TURNS):
        for name, program in programs.items():
            for line in subprocess.check_output([program], env=environment, text=True).splitlines():
                job, rate = line.split()
                rates[name][job] = max(rates[name].get(job, 0), float(rate))
    return rates


def processor_time(command: list[str | Path]) -> float:
    """The least of some runs, after one that fills the cache."""
    times = []
    for _ in range(1 + TURNS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            command, env=os.environ | {"HIPWRIGHT_THREADS": "1"}, capture_output=True, check=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times[1:])


def costs_of_verify(programs: dict[str, Path], job: str) -> dict[str, float]:
    def emulated(command: str, device: str) -> float:
        source = HERE / "kernels.cu"
        return processor_time([HIPWRIGHT, command, source, "--device", device, "--", job])

    verify, sides = emulated("verify", "wave64"), ["cuda", "wave64"]
    return {
        "verify / 2 runs": verify / sum(emulated("run", side) for side in sides),
        "  / 2 executables": verify / sum(processor_time([programs[side], job]) for side in sides),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    threads = parser.parse_args().threads
    with tempfile.TemporaryDirectory() as folder:
        programs = build(Path(folder))
        rates = measure(programs, threads)
        costs = [costs_of_verify(programs, job) for job in JOBS]
    print(f"{'millions a second':18}", *(f"{job:>10}" for job in JOBS), "  time of add / C's")
    for name, row in rates.items():
        cells = (f"{row[job]:10.1f}" if job in row else " " * 10 for job in JOBS)
        print(f"{name:18}", *cells, f"{rates['C at -O2']['add'] / row['add']:10.2f}")
    for name in costs[0]:
        print(f"{name:18}", *(f"{cost[name]:10.1f}" for cost in costs))


if __name__ == "__main__":
    main()
