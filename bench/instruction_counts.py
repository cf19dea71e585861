#!/usr/bin/env python3
"""Counts the gfx942 instructions of ported warp code beside the same written by hand in HIP."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
PROGRAM = FOLDER.parent / "build/bin/hipwright"


def find_hipcc() -> str:
    found = re.search(
        r"found +hipcc +(.*)", subprocess.check_output([PROGRAM, "doctor"], text=True)
    )
    return found[1] if found else sys.exit("this needs ROCm; see 'hipwright doctor'")


def counts(source: Path, scratch: Path) -> dict[str, int]:
    assembly = scratch / f"{source.stem}.s"
    command = [find_hipcc(), "--offload-arch=gfx942", "-O3", "-S"]
    command += ["--cuda-device-only", str(source), "-o", str(assembly)]
    subprocess.run(command, check=True, capture_output=True)
    kernels = re.findall(r"^(\w+):.*?\n(.*?)\ts_endpgm", assembly.read_text(), re.M | re.S)
    return {name: len(re.findall(r"^\t[a-z]+_", body, re.M)) for name, body in kernels}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        command = [PROGRAM, "translate", "-q", FOLDER / "warps/cuda.cu", "-o", scratch / "port"]
        subprocess.run(list(map(str, command)), check=True)
        ported = counts(scratch / "port/cuda.cu", scratch)
        by_hand = counts(FOLDER / "warps/by_hand.hip", scratch)
        by_library = counts(FOLDER / "warps/rocprim.hip", scratch)
    print(f"{'kernel':12}{'port':>6}{'by hand':>9}{'ratio':>7}{'rocPRIM':>9}")
    for kernel, count in ported.items():
        row = f"{kernel:12}{count:6}{by_hand[kernel]:9}{count / by_hand[kernel]:7.2f}"
        print(f"{row}{by_library.get(kernel, ''):>9}")


if __name__ == "__main__":
    main()
