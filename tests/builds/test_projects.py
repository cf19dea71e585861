"""`verify` on folders and suites."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from emulator.support import needs_cuda
from toolchain import hipcc
from trees import make

CASES = Path(__file__).resolve().parent / "cases"

# One build serves many runs: the argument says how the program is to behave.
PROGRAM = """#include <cstdlib>
__global__ void k(int *out, int mode) {
#ifdef __HIPCC__
    mode = mode == 1 ? -1 : mode;
#endif
    out[0] = mode;
}
int main(int, char **argv) {
    int *out, mode = atoi(argv[1]);
    cudaIpcMemHandle_t handle;
    cudaMalloc(&out, 4);
    k<<<1, 1>>>(out, mode);
    while (mode == 2)
        system("sleep 1");
    return mode == 3 ? cudaIpcGetMemHandle(&handle, out) : 0;
}
"""


def listing(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
@needs_cuda
def test_a_cmake_project(hipwright, tmp_path):
    hipcc()
    shutil.which("cmake") or pytest.skip("no cmake")
    project = shutil.copytree(CASES / "project", tmp_path / "my project")
    make(project, {"build/CMakeCache.txt": "CMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere\n"})
    before = listing(project)
    run = "cd build && ctest"
    said = hipwright("verify", project, "--device", "wave64", "--run", run, timeout=900).stdout
    assert said.startswith("== small\nwave64: agrees: 1 launch, 1 copy to the host")
    assert said.endswith("2 of 2 tests agree\n")
    assert listing(project) == before


@pytest.mark.slow
@needs_cuda
def test_separate_compilation(hipwright):
    hipcc()
    build = "nvcc -dc helpers.cu && ar rc h.a helpers.o && hipwright cc -rdc=true main.cu h.a"
    said = hipwright("verify", CASES / "separable", "--device", "wave32", "--build", build).stdout
    assert said.startswith("wave32: agrees: 2 launches, 2 copies to the host")


@pytest.mark.slow
@needs_cuda
def test_a_shard_of_a_suite(hipwright, tmp_path):
    hipcc()
    stale = (Path(sys.executable).read_bytes())[:64]
    make(
        tmp_path,
        {"p/a.cu": PROGRAM, "p/Makefile": "a: a.o\n\tnvcc a.o -o a\na.o: a.cu\n\tnvcc -c a.cu\n"},
    )
    (tmp_path / "p/a.o").write_bytes(stale)
    closes_descriptors = (
        f"""{sys.executable} -c 'import subprocess; subprocess.run(["./a", "0"])'"""
    )
    verdicts = {
        "./a 0 && ./a 4 | ./a 4": "agrees: 3 launches",
        closes_descriptors: "agrees: 1 launch",
        "./a 0; ./a 1": "differs: launch 1, kernel k: .* the original has 1, the port has -1",
        "./a 3 || true": "not verified: .*'cudaIpcGetMemHandle' is not modelled",
        "../../cuda/p/a 0": "not verified: .*built for another device",
        "true": "not verified: no kernel ran",
    }
    runs = [word for command in verdicts for word in ["--run", "false", "--run", command]]
    options = ["--device", "wave64", "--report", "r.json", "--report", "r.xml", "--shard", "2/2"]
    said = hipwright("verify", "p", *runs, *options, status=1).stdout
    for command, verdict in verdicts.items():
        assert re.search(rf"^== p: {re.escape(command)}\n.*wave64: {verdict}", said, re.M), said
    assert said.endswith("2 of 6 tests agree\n")
    report = json.loads((tmp_path / "r.json").read_text())
    assert [each["program"] for each in report["programs"]] == [f"p: {c}" for c in verdicts]
    assert len(ElementTree.parse(tmp_path / "r.xml").findall("testsuite/testcase")) == 6
    said = hipwright("verify", "p", "--run", "./a 2; ./a 2", "--timeout", 1, *options[:2], status=1)
    assert "not verified: the original runs out of time" in said.stdout


@needs_cuda
def test_shards_share_out_files(hipwright, tmp_path):
    make(tmp_path, {f"suite/{name}.cu": "#include <nvml.h>\n" for name in "abcde"})
    taken = [
        re.findall(r"== suite/(.)", hipwright("verify", "suite", "--shard", shard, status=1).stdout)
        for shard in ["1/2", "2/2"]
    ]
    assert taken == [["a", "c", "e"], ["b", "d"]]
    said = hipwright("verify", "suite/a.cu", "suite/b.cu", "--shard", "3/3", "--report", "r.json")
    assert said.stdout == "this shard has none of the 2 tests\n"
    assert json.loads((tmp_path / "r.json").read_text()) == {"version": 1, "programs": []}


@pytest.mark.slow
@needs_cuda
def test_a_build_that_fails(hipwright, tmp_path):
    result = hipwright("verify", ".", "--build", "pwd; exit 3", "--run", "true", status=1)
    assert result.stderr.startswith(f"{tmp_path}\n")
    assert result.stdout.count("not verified: the original does not build") == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (". --shard 0/2", "I from 1 to N"),
        (". --shard 3/2", "I from 1 to N"),
        (". a.cu", "either files or folders"),
        ("a.cu --run x", "need the project's folder"),
        (". --run x", "give --build"),
        (". --build a --build b", "join the commands"),
        (". --build make -DX", "NVCC_APPEND_FLAGS"),
        (". --port a.hip", "one program's files"),
    ],
)
def test_wrong_usage(hipwright, tmp_path, line, message):
    assert message in hipwright("verify", *line.split(), status=2).stderr
    assert not os.listdir(tmp_path)
