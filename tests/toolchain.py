"""The vendors' compilers and headers, for tests. A test that needs a missing one is skipped."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests/cases"
LIBRARY_FOLDERS = r"hip\w*|roc\w+|miopen|rccl|thrust"


def hipcc():
    root = os.environ.get("ROCM_PATH")
    found = shutil.which(f"{root}/bin/hipcc" if root else "hipcc")
    return Path(found or shutil.which("/opt/rocm/bin/hipcc") or pytest.skip("no hipcc"))


def rocm_include():
    return hipcc().resolve().parent.parent / "include"


def rocm_release():
    """6.2 is 602."""
    text = (rocm_include() / "hip/hip_version.h").read_text()
    major, minor = (re.search(rf"HIP_VERSION_{part} (\d+)", text)[1] for part in ("MAJOR", "MINOR"))
    return int(major) * 100 + int(minor)


def needs_rocm_headers(source):
    for header in re.findall(rf"#include <((?:{LIBRARY_FOLDERS})/.*)>", source.read_text()):
        if not (rocm_include() / header).exists():
            pytest.skip(f"this ROCm has no {header}")


def run(command, **options):
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compile_hip(source, *flags, arch="gfx90a"):
    """Compiles to an object: a syntax check would miss what only the back end rejects."""
    command = [hipcc(), f"--offload-arch={arch}", "-std=c++17", "-w", *flags, "-c", source.name]
    run([*command, "-o", f"{source.stem}.{arch}.o"], cwd=source.parent)


def compile_with_nvcc(source, folder):
    nvcc = shutil.which("nvcc") or pytest.skip("no nvcc")
    run([nvcc, "-arch=sm_80", "-std=c++17", "-w", "-c", source, "-o", folder / "cuda.o"])
