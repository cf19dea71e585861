"""Paths and marks for the emulator's tests."""

import re
from pathlib import Path

import pytest
from toolchain import doctors_report

CASES = Path(__file__).resolve().parent / "cases"
WAVES = ["wave64", "wave32"]
DEVICES = ["cuda", *WAVES]

needs_cuda = pytest.mark.skipif(
    not re.search(r"found +CUDA", doctors_report()),
    reason="CUDA's headers and libdevice are missing",
)


def line_of(path, marker):
    """The number of the one line that ends with the comment `marker`."""
    lines = path.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))
    return number
