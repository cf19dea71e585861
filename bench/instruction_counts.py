#!/usr/bin/env python3
"""Counts the gfx942 instructions of ported warp code beside the same written by hand in HIP."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def counts(source: Path, scratch: Path) -> dict[str, int]:
    rocm = os.environ.get("ROCM_PATH")
    assembly = scratch / f"{source.stem}.s"
    command = [f"{rocm}/bin/hipcc" if rocm else "hipcc", "--offload-arch=gfx942", "-O3", "-S"]
    command += ["--cuda-device-only", str(source), "-o", str(assembly)]
    subprocess.run(command, check=True, capture_output=True)
    kernels = re.findall(r"^(\w+):.*?\n(.*?)\ts_endpgm", assembly.read_text(), re.M | re.S)
    return {name: len(re.findall(r"^\t[a-z]+_", body, re.M)) for name, body in kernels}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        program = FOLDER.parent / "build/bin/hipwright"
        command = [program, "translate", "-q", FOLDER / "warps/cuda.cu", "-o", scratch / "port"]
        subprocess.run(list(map(str, command)), check=True)
        ported = counts(scratch / "port/cuda.cu", scratch)
        by_hand = counts(FOLDER / "warps/by_hand.hip", scratch)
    print(f"{'kernel':12}{'port':>6}{'by hand':>9}{'ratio':>7}")
    for kernel, count in ported.items():
        print(f"{kernel:12}{count:6}{by_hand[kernel]:9}{count / by_hand[kernel]:7.2f}")


if __name__ == "__main__":
    main()
