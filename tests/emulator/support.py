"""Paths and marks for the emulator's tests."""

import os
import re
from pathlib import Path

import pytest
from toolchain import ROOT, run

CASES = Path(__file__).resolve().parent / "cases"
WAVES = ["wave64", "wave32"]
DEVICES = ["cuda", *WAVES]


def has_cuda():
    return bool(re.search(r"found +CUDA", run([ROOT / "build/bin/hipwright", "doctor"])))


def has_rocm_header(name):
    roots = [os.environ["ROCM_PATH"]] if os.environ.get("ROCM_PATH") else ["/opt/rocm", "/usr"]
    return any(Path(root, "include", name).exists() for root in roots)


needs_cuda = pytest.mark.skipif(not has_cuda(), reason="CUDA's headers and libdevice are missing")


def line_of(path, marker):
    """The number of the one line that ends with the comment `marker`."""
    lines = path.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))
    return number
