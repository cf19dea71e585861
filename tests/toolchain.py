"""The vendors' compilers and headers, for tests. A test that needs a missing one is skipped."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests/cases"
LIBRARY_FOLDERS = r"hip\w*|roc\w+|miopen|rccl|thrust"
DEBIANS_ROCM = Path("/usr")
ENVIRONMENT = dict(os.environ)  # as it is before any test changes it


@functools.cache
def doctors_report():
    return run([ROOT / "build/bin/hipwright", "doctor"], env=ENVIRONMENT)


def hipcc():
    """The one that hipwright takes: ROCM_PATH's, an installed one, or the fetched ROCm 7's."""
    found = re.search(r"found +hipcc +(.*)", doctors_report()) or pytest.skip("no hipcc")
    return Path(found[1])


def rocm_include():
    found = re.search(r"found +HIP headers +ROCm \S+ in (.*)", doctors_report())
    return Path((found or pytest.skip("no HIP headers"))[1])


def release_of(include):
    """6.2 is 602."""
    text = (include / "hip/hip_version.h").read_text()
    major, minor = (re.search(rf"HIP_VERSION_{part} (\d+)", text)[1] for part in ("MAJOR", "MINOR"))
    return int(major) * 100 + int(minor)


def rocm_release():
    return release_of(rocm_include())


def rocm_5():
    """The root of Debian 12's ROCm 5.2, to test `--rocm 5.2` with. It knows gfx90a, not gfx942."""
    if not (DEBIANS_ROCM / "bin/hipcc").exists() or release_of(DEBIANS_ROCM / "include") != 502:
        pytest.skip("no ROCm 5.2 in /usr")
    return DEBIANS_ROCM


def needs_rocm_headers(source):
    for header in re.findall(rf"#include <((?:{LIBRARY_FOLDERS})/.*)>", source.read_text()):
        if not (rocm_include() / header).exists():
            pytest.skip(f"this ROCm has no {header}")


def torch_python():
    """A Python that has PyTorch: HIPWRIGHT_TORCH_PYTHON, or what `./bootstrap test` installed.

    Mark the test as slow, since `./bootstrap quick` installs none.
    """
    if named := ENVIRONMENT.get("HIPWRIGHT_TORCH_PYTHON"):
        found = shutil.which(named) or pytest.fail(f"HIPWRIGHT_TORCH_PYTHON: there is no {named}")
        return Path(found).absolute()
    if not (ROOT / "build/torch/environment.txt").exists():
        pytest.skip("no PyTorch: set HIPWRIGHT_TORCH_PYTHON, or install micromamba for ./bootstrap")
    return ROOT / "build/torch/bin/python"


def run(command, **options):
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def default_gpu():
    return "gfx90a" if re.search(r"found +HIP headers +ROCm 5\.", doctors_report()) else "gfx942"


def compile_hip(source, *flags, arch=None, rocm=None):
    """Compiles to an object: a syntax check would miss what only the back end rejects.

    `rocm` is rocm_5() in place of the usual ROCm.  That takes gfx90a.
    """
    arch = arch or ("gfx90a" if rocm else default_gpu())
    compiler = rocm / "bin/hipcc" if rocm else hipcc()
    command = [compiler, f"--offload-arch={arch}", "-std=c++17", "-w", *flags, "-c", source.name]
    run([*command, "-o", f"{source.stem}.{arch}.o"], cwd=source.parent)


def compile_with_nvcc(source, folder):
    nvcc = shutil.which("nvcc") or pytest.skip("no nvcc")
    run([nvcc, "-arch=sm_80", "-std=c++17", "-w", "-c", source, "-o", folder / "cuda.o"])
