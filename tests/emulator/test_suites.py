"""Whole test suites on the emulator: a PyTorch extension's under pytest, and CTest's."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from toolchain import torch_python
from trees import make

pytestmark = pytest.mark.slow


def by_name(report):
    programs = json.loads(report.read_text())["programs"]
    return {p["program"].split("::")[-1]: (p.get("outcome"), p["ports"][0]) for p in programs}


def test_an_extensions_tests_get_verdicts(hipwright, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{torch_python().parent}:{os.environ['PATH']}")
    shutil.copytree(Path(__file__).parent / "cases/extension", tmp_path / "project")
    commands = "--build", "pip install --no-build-isolation --no-index .", "--run", "pytest"
    reports = [word for kind in ("json", "xml", "html") for word in ("--report", f"r.{kind}")]
    words = "verify", "project", "--device", "wave64", *commands, *reports
    said = hipwright(*words, status=1, timeout=900).stdout
    results = by_name(tmp_path / "r.json")
    outcome, port = results.pop("test_only_renamed")
    assert (outcome, port["outcome"], port["difference"]["kernel"]) == (
        "passed",
        "failed",
        "only_renamed",
    )
    outcome, port = results.pop("test_overrun")
    assert (outcome, port["verdict"]) == ("stopped", "not verified")
    assert re.search(r"ours.cu:8: .*out-of-bounds.*\s+in kernel warp_sums", port["message"])
    assert f"{tmp_path}/project/ours.cu:8" in port["message"]
    assert results.pop("test_left_out")[0] == "skipped"
    assert {(o, p["outcome"], p["verdict"]) for o, p in results.values()} == {
        ("passed", "passed", "agrees")
    }, said
    assert (
        "6 of 8 tests agree" in said and "6 of 8 tests agree" in (tmp_path / "r.html").read_text()
    )
    assert len(ElementTree.parse(tmp_path / "r.xml").findall(".//testcase/skipped")) == 1
    assert subprocess.run([torch_python(), "-m", "pip", "show", "-q", "ours"]).returncode == 1


def test_a_fault_is_shown_although_pytest_captures_output(hipwright, tmp_path):
    kernel = "__global__ void k(int *p) { *p = 1; }\n"
    kernel += 'extern "C" void go() { k<<<1, 1>>>(nullptr); cudaDeviceSynchronize(); }\n'
    (tmp_path / "k.cu").write_text(kernel)
    (tmp_path / "test_k.py").write_text("import ctypes\ndef test(): ctypes.CDLL('./k.so').go()\n")
    hipwright("run", "--device", "wave32", "k.cu", "--shared", "-o", "k.so")
    command = "run", "--device", "wave32", "--", sys.executable, "-m", "pytest"
    assert "k.cu:1: error: out-of-bounds write" in hipwright(*command, status=70).stderr


PROGRAM = """#include <cstdlib>
__global__ void lanes(int *out) {
#ifdef __HIP__
    out[threadIdx.x] = threadIdx.x % 64;
#else
    out[threadIdx.x] = threadIdx.x % 32;
#endif
}
int main(int, char **words) {
    int *out, count = atoi(words[1]);
    cudaMallocManaged(&out, count * sizeof *out);
    lanes<<<1, count>>>(out);
    cudaDeviceSynchronize();
    return out[count - 1] != 31;
}
"""
CMAKE = """cmake_minimum_required(VERSION 3.20)
project(p NONE)
enable_testing()
add_test(NAME one.warp COMMAND ../program 32)
add_test(NAME "two warps" COMMAND ../program 64)
"""
PYTEST = """import subprocess, pytest
@pytest.mark.parametrize("count", ["64", "32"])
def test_program(count):
    subprocess.run(["./program", count], check=True)
def test_python_alone():
    pass
"""


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("ctest --test-dir build", ["one.warp", "two warps"]),
        (f"{sys.executable} -m pytest", ["test_program[32]", "test_program[64]"]),
    ],
)
def test_programs_that_a_runner_starts(hipwright, tmp_path, command, names):
    make(tmp_path / "p", {"a.cu": PROGRAM, "CMakeLists.txt": CMAKE, "test_a.py": PYTEST})
    words = "verify", "p", "--device", "wave64", "--build", "nvcc a.cu -o program && cmake -B build"
    hipwright(*words, "--run", command, "--report", "r.json", status=1)
    right, wrong = (by_name(tmp_path / "r.json")[name] for name in names)
    assert (right[0], right[1]["outcome"], right[1]["verdict"]) == ("passed", "passed", "agrees")
    assert (wrong[0], wrong[1]["outcome"], wrong[1]["difference"]["kernel"]) == (
        "passed",
        "failed",
        "lanes",
    )
    if "pytest" in command:
        said = hipwright(*words, "--run", f"{command} -k alone", status=1).stdout
        assert "no kernel ran in any of its tests" in said


def test_run_takes_a_command(hipwright, tmp_path):
    make(tmp_path, {"a.cu": PROGRAM})
    hipwright("run", "--", "sh", "-c", "nvcc a.cu -o program && ./program 64 && exit 7", status=7)
    said = hipwright("run", "--device", "wave64", "--", "./program", "64", status=69).stderr
    assert "built for cuda" in said
    hipwright("run", "--timeout", "0.2", "--", "sleep", "60", status=124)
