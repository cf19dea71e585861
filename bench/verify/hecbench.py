#!/usr/bin/env python3
"""Gives HeCBench's programs to `hipwright verify`, and then faulty ports of those that agree.

A program is taken if `make run` gives it nothing but numbers. The last of those, which counts
repetitions, becomes 1, and large ones become small; after a run that takes too long, smaller still.
Only programs of one file are mutated. Results are kept in WORK, so a sweep can be resumed.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mutants

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("HIPWRIGHT", str(HERE.parents[1] / "build/bin/hipwright"))
SECONDS = int(os.environ.get("SECONDS_EACH", "10"))
SECONDS_IN_ALL = 6 * SECONDS
MUTANTS_EACH = 10
TINY = 16
OTHER_NEEDS = re.compile(r"cudnn|mpi\.h|omp\.h|nccl", re.I)


@dataclass
class Benchmark:
    folder: Path
    sources: list[Path]
    flags: list[str]
    arguments: list[str]

    @property
    def name(self) -> str:
        return self.folder.name.removesuffix("-cuda")


def shrunk(numbers: list[str]) -> list[str]:
    if not numbers:
        return []
    large = sum(float(number) > 256 for number in numbers[:-1])
    limit = {0: 256, 1: 4096, 2: 128}.get(large, 32)
    sizes = [n if float(n) <= 256 else str(min(int(n), limit)) for n in numbers[:-1]]
    return [*sizes, "1" if float(numbers[-1]) <= 100000 else "4096"]


def built_from(folder: Path) -> tuple[list[Path], list[str]]:
    """The sources and preprocessor flags of the commands that make would run."""
    said = subprocess.run(["make", "-n", "-B"], cwd=folder, capture_output=True, text=True).stdout
    words = [word for line in said.splitlines() if "nvcc" in line for word in shlex.split(line)]
    sources = {(folder / w).resolve(): 0 for w in words if w.endswith((".cu", ".cpp", ".c", ".cc"))}
    flags = {
        f"-I{(folder / w[2:]).resolve()}" if w.startswith("-I") else w: 0
        for w in words
        if re.match(r"-[ID].|-std=c\+\+2", w)
    }
    return list(sources), list(flags)


def benchmarks(top: Path, pattern: str) -> Iterator[Benchmark]:
    for makefile in sorted(top.glob(f"{pattern}-cuda/Makefile")):
        text = makefile.read_text(errors="replace")
        run = re.search(r"^run:.*\n.*\$\(program\)((?: +[\d.]+)*)\s*$", text, re.M)
        sources, flags = built_from(makefile.parent) if run else ([], [])
        lacks = any(not p.exists() or OTHER_NEEDS.search(p.read_text("latin-1")) for p in sources)
        if run and sources and not lacks:
            yield Benchmark(makefile.parent, sources, flags, shrunk(run[1].split()))


def hipwright(*words: object, work: Path, mutant: int = 0) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"MUTANT": str(mutant)}
    command = ["timeout", str(SECONDS_IN_ALL), PROGRAM, *map(str, words)]
    return subprocess.run(
        command, cwd=work, env=environment, capture_output=True, text=True, errors="replace"
    )


def verify(b: Benchmark, work: Path, *options: object, mutant: int = 0) -> dict[str, Any]:
    start = time.monotonic()
    limits = ["--device", "wave64", "--timeout", SECONDS]
    words = ["verify", *b.sources, *b.flags, *options, *limits, "--", *b.arguments]
    said = hipwright(*words, work=work, mutant=mutant).stdout
    found = re.search(r"wave64: (agrees|differs|not verified): (.*)", said, re.S)
    verdict, reason = found.groups() if found else ("not verified", "it runs out of time")
    notes = re.findall(r"^note: (.*)", said, re.M)
    seconds = time.monotonic() - start
    return {"verdict": verdict, "reason": reason.strip(), "notes": notes, "seconds": seconds}


def checksums(b: Benchmark, port: Path, work: Path, mutant: int) -> list[object]:
    """What reaches the host under three schedules, without `verify`."""
    command = [
        "run",
        "--device",
        "wave64",
        "--hip",
        port,
        "-DCHECKSUMS",
        f"-I{HERE}",
        "--threads",
        1,
    ]
    runs = [
        hipwright(
            *command,
            "--seed",
            seed,
            "--timeout",
            SECONDS,
            "--",
            *b.arguments,
            work=work,
            mutant=mutant,
        )
        for seed in range(3)
    ]
    return [
        (r.returncode, re.findall(r"checksum \w+", r.stderr), re.findall("PASS|FAIL", r.stdout))
        for r in runs
    ]


def mutate(b: Benchmark, work: Path) -> list[dict[str, Any]]:
    folder = work / f"{b.name}.port"
    hipwright(
        "translate",
        "--force",
        *b.sources,
        *(f for f in b.flags if f[1] == "I"),
        "-o",
        folder,
        work=work,
    )
    port = next(folder.rglob("main.cu"))
    sources = [p for p in sorted(port.parent.iterdir()) if p.suffix in (".cu", ".cuh", ".h")]
    target = max(sources, key=lambda p: p.read_text(errors="replace").count("__global__"))
    text = target.read_text(errors="replace")
    chosen = mutants.choose(text, MUTANTS_EACH, b.name)
    target.write_text(mutants.with_all(text, chosen))
    port.write_text(mutants.with_switch(port.read_text(errors="replace")))
    options = ["--port", port, f"-I{HERE}"]
    if not chosen or verify(b, work, *options)["verdict"] != "agrees":
        return []
    results, right = [], None
    for number, mutant in enumerate(chosen, 1):
        result = verify(b, work, *options, mutant=number) | {"kind": mutant.kind, "number": number}
        result["code"] = text.splitlines()[mutant.line].strip()
        if result["verdict"] == "agrees":
            right = right or checksums(b, port, work, 0)
            result["is_equivalent"] = checksums(b, port, work, number) == right
        results.append(result)
    return results


def kept(path: Path, compute: Any) -> Any:
    if not path.exists():
        path.write_text(json.dumps(compute(), indent=1))
    return json.loads(path.read_text())


def verify_at_some_size(b: Benchmark, work: Path) -> Any:
    result = kept(work / f"{b.name}.json", lambda: verify(b, work))
    tiny = [n if float(n) <= TINY else str(TINY) for n in b.arguments]
    if "out of time" not in result["reason"] or tiny == b.arguments:
        return result
    b.arguments = tiny
    return kept(work / f"{b.name}.tiny.json", lambda: verify(b, work))


def report_mutants(results: dict[str, list[dict[str, Any]]]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for name, each in results.items():
        for r in each:
            fate = (
                "caught"
                if r["verdict"] != "agrees"
                else "equivalent"
                if r["is_equivalent"]
                else "survived"
            )
            counts.update([(r["kind"], fate), ("all", fate)])
            if fate != "caught":
                print(f"{fate}: {name} {r['number']}, {r['kind']}: {r['code']}")
    print(f"{sum(map(bool, results.values()))} programs")
    for kind in [*(fault[0] for fault in mutants.FAULTS), "all"]:
        print(
            f"{kind:10}",
            *(f"{counts[kind, f]:4} {f}" for f in ("caught", "equivalent", "survived")),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="HeCBench's src folder")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--programs", default="[a-m]*", help="a glob for their names")
    parser.add_argument(
        "--mutate", type=int, default=0, metavar="N", help="the N quickest that agree"
    )
    parser.add_argument("-j", type=int, default=1)
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    programs = list(benchmarks(options.sources.resolve(), options.programs))
    with ThreadPoolExecutor(options.j) as pool:
        results = list(pool.map(lambda b: verify_at_some_size(b, work), programs))
        agreeing = []
        for b, result in zip(programs, results, strict=True):
            if result["verdict"] == "agrees" and [p.name for p in b.sources] == ["main.cu"]:
                agreeing.append((result["seconds"], b.name, b))
            elif result["verdict"] != "agrees":
                print(f"{b.name}: {result['verdict']}: {result['reason']}")
        print(dict(Counter(result["verdict"] for result in results)))
        chosen = [b for _, _, b in sorted(agreeing)[: options.mutate]]
        fates = pool.map(
            lambda b: kept(work / f"{b.name}.mutants.json", lambda: mutate(b, work)), chosen
        )
        if chosen:
            report_mutants(dict(zip((b.name for b in chosen), fates, strict=True)))


if __name__ == "__main__":
    main()
