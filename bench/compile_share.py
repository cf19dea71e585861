#!/usr/bin/env python3
"""Counts the programs of a ported tree that compile for an AMD GPU.

A program is a folder with a Makefile, whose `make -n` gives its sources, include folders and
macros, or with --database a folder that a compile_commands.json builds in. Each source of the
port is compiled to an object with hipcc. The port may come from any tool. Results are cached by
content, so a sweep can be stopped and resumed. --warnings lists what -Wall -Wextra says as well.
"""

import argparse
import glob
import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SOURCE_SUFFIXES = (".cu", ".cpp", ".cc", ".cxx", ".c")
COMPILERS = re.compile(r"nvcc|g\+\+|gcc|cc|c\+\+|clang\+*|mpic..")
RELOCATABLE = {"-rdc=true", "--relocatable-device-code=true", "-dc"}
NVCC_DIALECT = re.compile(r"--?(expt-|extended-lambda|default-stream=).*")
ERROR = re.compile(r"\b(error|fatal)( #\S+)? *:")
WARNING = re.compile(r": warning( #\S+)?:")


@dataclass
class Outcome:
    error: str  # the first one, or nothing
    warnings: list[str]


@dataclass
class Compilation:
    folder: Path  # where it runs, below the tree's top
    words: list[str]
    source: str

    def meaning(self) -> list[str]:
        """The flags that decide what the source means to any compiler."""
        flags = []
        for word, following in zip(self.words, [*self.words[1:], ""], strict=True):
            if word in ("-I", "-D", "-include"):
                flags += [word, following]
            elif word.startswith(("-I", "-D")):
                flags.append(word)
            elif standard := re.fullmatch(r"--?std=(?:gnu|c)(\S+)", word):
                is_c = self.source.endswith(".c") and not self.is_cuda()
                flags += [f"-std=c{standard[1]}"] * (not is_c)
        return flags

    def is_cuda(self) -> bool:
        return bool(re.search(r" --?x[ =]?cu ", " ".join(self.words)))

    def for_hipcc(self) -> list[str]:
        flags = ["-fgpu-rdc"] * bool(RELOCATABLE & set(self.words))
        flags += ["-fopenmp"] * any("-fopenmp" in word for word in self.words)
        return self.meaning() + flags + ["-x", "hip"] * self.is_cuda() + [self.source]

    def for_nvcc(self) -> list[str]:
        flags = [w for w in self.words if w in RELOCATABLE or NVCC_DIALECT.fullmatch(w)]
        flags += ["-Xcompiler=-fopenmp"] * any("-fopenmp" in word for word in self.words)
        return self.meaning() + flags + ["-x", "cu"] * self.is_cuda() + [self.source]


def planned_by_make(top: Path, name: Path) -> Iterator[Compilation]:
    """Follows the topmost Makefile of a program."""
    makefile = min((top / name).rglob("Makefile"), key=lambda path: (len(path.parts), path))
    plan = subprocess.run(["make", "-nBkw"], cwd=makefile.parent, capture_output=True, text=True)
    folders = [name]
    for line in plan.stdout.replace("\\\n", " ").splitlines():
        if entered := re.match(r"make\S*: Entering directory '(.*)'", line):
            folders.append(Path(entered[1]).relative_to(top))
        elif re.match(r"make\S*: Leaving directory", line):
            folders.pop()
        elif line.split() and COMPILERS.fullmatch(Path(line.split()[0]).name):
            words = shlex.split(line)
            for word in filter(lambda w: w.endswith(SOURCE_SUFFIXES), words):
                for source in sorted(glob.glob(word, root_dir=top / folders[-1])) or [word]:
                    yield Compilation(folders[-1], words, source)


def planned_by_database(top: Path, database: Path) -> dict[Path, list[Compilation]]:
    """CMake, with Ninja, puts the objects of a folder's targets in FOLDER/CMakeFiles."""
    programs = defaultdict(list)
    for entry in json.loads(database.read_text()):
        words = shlex.split(entry["command"])
        name = Path(words[words.index("-o") + 1].partition("CMakeFiles/")[0])
        way_up = os.path.relpath(top, top / name)
        words = [w.replace(str(top), way_up) for w in words if "/usr/local/cuda" not in w]
        programs[name].append(Compilation(name, words, entry["file"].replace(str(top), way_up)))
    return programs


def digest(folder: Path, names: list[str]) -> str:
    total = hashlib.sha256()
    for name in names:
        path = folder / name
        total.update(path.read_bytes() if path.is_file() else b"missing")
    return total.hexdigest()


def compile_one(command: list[str], folder: Path, cache: Path) -> Outcome:
    entry = cache / hashlib.sha256(repr((command, folder)).encode()).hexdigest()
    if entry.exists():
        known = json.loads(entry.read_text())
        if known["digest"] == digest(folder, known["files"]):
            return Outcome("", known["warnings"])
    with tempfile.TemporaryDirectory() as scratch:
        outputs = ["-c", "-o", f"{scratch}/o", "-MMD", "-MF", f"{scratch}/d"]
        run = subprocess.run(
            command + outputs, cwd=folder, capture_output=True, text=True, errors="replace"
        )
        lines = run.stderr.splitlines()
        if run.returncode:
            return Outcome(next(filter(ERROR.search, lines), f"status {run.returncode}"), [])
        files = shlex.split(Path(scratch, "d").read_text().replace("\\\n", " "))[1:]
    warnings = sorted(set(filter(WARNING.search, lines)))
    known = {"files": files, "digest": digest(folder, files), "warnings": warnings}
    entry.write_text(json.dumps(known))
    return Outcome("", warnings)


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original", type=Path)
    parser.add_argument("port", type=Path, nargs="?", help="without it, nvcc tries the original")
    parser.add_argument("--programs", default="*", help="glob of the program folders")
    parser.add_argument("--among", type=Path, help="an earlier result: take what compiled there")
    parser.add_argument("--database", type=Path, help="compile_commands.json of the original")
    parser.add_argument("--arch", help="default: gfx942, or sm_80 for nvcc")
    parser.add_argument("--warnings", action="store_true", help="list them under each program")
    parser.add_argument("--cache", type=Path, default=Path("build/cache/compile_share"))
    parser.add_argument("-j", type=int, default=os.cpu_count())
    return parser.parse_args()


def find_programs(args: argparse.Namespace) -> dict[Path, list[Compilation]]:
    top = args.original.resolve()
    if args.database:
        programs = planned_by_database(top, args.database.resolve())
    else:
        names = [f.relative_to(top) for f in top.glob(args.programs) if any(f.rglob("Makefile"))]
        programs = {name: list(planned_by_make(top, name)) for name in names}
    if args.among:
        passed = re.findall(r"^ok\t([^\t]*)", args.among.read_text(), re.M)
        programs = {Path(name): programs[Path(name)] for name in passed if Path(name) in programs}
    return {name: programs[name] for name in sorted(programs) if name.match(args.programs)}


def main() -> None:
    args = read_arguments()
    args.cache.mkdir(parents=True, exist_ok=True)
    rocm = os.environ.get("ROCM_PATH")
    hipcc = [f"{rocm}/bin/hipcc" if rocm else "hipcc", f"--offload-arch={args.arch or 'gfx942'}"]
    nvcc = ["nvcc", f"-arch={args.arch or 'sm_80'}", "-Xcompiler=-Wall,-Wextra"]
    programs = find_programs(args)

    def outcome_of(step: Compilation) -> Outcome:
        if args.port:
            command = [*hipcc, "-O1", "-Wall", "-Wextra", *step.for_hipcc()]
        else:
            command = [*nvcc, *step.for_nvcc()]
        folder = (args.port or args.original).resolve() / step.folder
        return compile_one(command, folder, args.cache)

    def verdict(name: Path) -> str:
        error, warnings = "" if programs[name] else "make plans no compilation", set()
        for outcome in map(outcome_of, programs[name]):
            warnings.update(outcome.warnings)
            if error := outcome.error:
                break
        lines = [f"{'FAIL' if error else 'ok'}\t{name}\t{error}"]
        lines += [f"warning\t{name}\t{text}" for text in sorted(warnings) if args.warnings]
        print("\n".join(lines), flush=True)
        return "FAIL" if error else "ok"

    with ThreadPoolExecutor(args.j) as pool:
        passed = Counter(pool.map(verdict, programs))["ok"]
    print(f"{passed} of {len(programs)} programs compile ({passed / max(len(programs), 1):.1%})")


if __name__ == "__main__":
    main()
