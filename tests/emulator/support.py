"""Paths and marks for the emulator's tests."""

import os
import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parent / "cases"
WAVES = ["wave64", "wave32"]
DEVICES = ["cuda", *WAVES]


def has_cuda():
    nvcc = shutil.which("nvcc")
    usual = Path(nvcc).resolve().parent.parent if nvcc else "/usr/local/cuda"
    return Path(os.environ.get("CUDA_PATH") or usual, "nvvm/libdevice/libdevice.10.bc").exists()


def has_rocm_header(name):
    roots = [os.environ["ROCM_PATH"]] if os.environ.get("ROCM_PATH") else ["/opt/rocm", "/usr"]
    return any(Path(root, "include", name).exists() for root in roots)


needs_cuda = pytest.mark.skipif(not has_cuda(), reason="CUDA's headers and libdevice are missing")


def line_of(path, marker):
    """The number of the one line that ends with the comment `marker`."""
    lines = path.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))
    return number
