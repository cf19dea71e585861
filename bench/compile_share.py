#!/usr/bin/env python3
"""Counts the programs of a ported tree that compile for an AMD GPU.

A program is a folder with a Makefile. `make -n` in the original tree gives its sources, include
folders and macros; each source of the port is then compiled to an object with hipcc. The port
may come from any tool. Results are cached by content, so a sweep can be stopped and resumed.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE_SUFFIXES = (".cu", ".cpp", ".cc", ".cxx", ".c")
COMPILERS = re.compile(r"nvcc|g\+\+|gcc|cc|c\+\+|clang\+*|mpic..")
TRANSLATED_FLAGS = {
    "-rdc=true": "-fgpu-rdc",
    "--relocatable-device-code=true": "-fgpu-rdc",
    "-dc": "-fgpu-rdc",
    "-fopenmp": "-fopenmp",
}


def kept_flags(words: list[str]) -> list[str]:
    """The flags of a command line that decide what the source means."""
    flags = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in ("-I", "-D", "-include"):
            flags += [word, following]
        elif word.startswith(("-I", "-D")):
            flags.append(word)
        elif standard := re.fullmatch(r"--?std=(\S+)", word):
            flags.append(f"-std={standard[1]}")
        elif word in TRANSLATED_FLAGS:
            flags.append(TRANSLATED_FLAGS[word])
    return flags


def compilations(folder: Path) -> list[list[str]]:
    """Flags and source of each compilation that the folder's Makefile would run."""
    plan = subprocess.run(["make", "-nBk"], cwd=folder, capture_output=True, text=True).stdout
    found = []
    for line in plan.replace("\\\n", " ").splitlines():
        first = line.split()[:1]
        if not first or not COMPILERS.fullmatch(Path(first[0]).name):
            continue
        words = shlex.split(line)
        for word in words:
            if word.endswith(SOURCE_SUFFIXES):
                flags = kept_flags(words)
                if re.search(r" --?x[ =]?cu ", line):
                    flags += ["-x", "hip"]
                elif word.endswith(".c"):
                    flags = [flag for flag in flags if "++" not in flag]
                found.append([*flags, word])
    return found


def digest(folder: Path, names: list[str]) -> str:
    total = hashlib.sha256()
    for name in names:
        path = folder / name
        total.update(path.read_bytes() if path.is_file() else b"missing")
    return total.hexdigest()


def first_error(command: list[str], folder: Path, cache: Path) -> str:
    """Compiles one source. Returns the first error, or nothing."""
    entry = cache / hashlib.sha256(repr((command, folder)).encode()).hexdigest()
    if entry.exists():
        known = json.loads(entry.read_text())
        if known["digest"] == digest(folder, known["files"]):
            return ""
    with tempfile.TemporaryDirectory() as scratch:
        outputs = ["-c", "-o", f"{scratch}/o", "-MMD", "-MF", f"{scratch}/d"]
        run = subprocess.run(
            command + outputs, cwd=folder, capture_output=True, text=True, errors="replace"
        )
        if run.returncode:
            lines = run.stderr.splitlines()
            return next((line for line in lines if "error" in line), f"status {run.returncode}")
        files = shlex.split(Path(scratch, "d").read_text().replace("\\\n", " "))[1:]
    entry.write_text(json.dumps({"files": files, "digest": digest(folder, files)}))
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original", type=Path)
    parser.add_argument("port", type=Path)
    parser.add_argument("--programs", default="*", help="glob of the program folders")
    parser.add_argument("--arch", default="gfx90a")
    parser.add_argument("--cache", type=Path, default=Path("build/cache/compile_share"))
    parser.add_argument("-j", type=int, default=os.cpu_count())
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    rocm = os.environ.get("ROCM_PATH")
    hipcc = [f"{rocm}/bin/hipcc" if rocm else "hipcc", f"--offload-arch={args.arch}", "-O1", "-w"]

    def verdict(name: Path) -> str:
        planned = compilations(args.original / name)
        errors = (first_error(hipcc + c, (args.port / name).resolve(), args.cache) for c in planned)
        error = next(filter(None, errors), "") if planned else "make plans no compilation"
        print(f"{'FAIL' if error else 'ok'}\t{name}\t{error}", flush=True)
        return error

    folders = sorted(args.original.glob(args.programs))
    names = [f.relative_to(args.original) for f in folders if (f / "Makefile").exists()]
    with ThreadPoolExecutor(args.j) as pool:
        passed = sum(not error for error in pool.map(verdict, names))
    print(f"{passed} of {len(names)} programs compile ({passed / max(len(names), 1):.1%})")


if __name__ == "__main__":
    main()
