"""How `hipwright run` takes files and options, and what it keeps."""

import os
import subprocess
import sys

import pytest
from emulator.support import needs_cuda
from trees import make

KERNEL = """#include <cuda_runtime.h>
#include <step.h>
__global__ void add(int *v) { atomicAdd(v, STEP * SCALE); }
extern "C" int total(int blocks) {
    int *v, sum;
    cudaMalloc(&v, sizeof sum);
    cudaMemset(v, 0, sizeof sum);
    add<< <blocks, 256>> >(v);
    cudaMemcpy(&sum, v, sizeof sum, cudaMemcpyDeviceToHost);
    return sum;
}
"""
MAIN = """#include <cstdio>
#include <cstdlib>
extern "C" int total(int), seven(void);
int main(int, char **argv) { printf("%d %c", total(atoi(argv[1])), getchar()); return seven(); }
"""
FLAGS = ["-I", "my headers", "-DSCALE=2"]


@pytest.fixture
def project(tmp_path):
    for name, text in {
        "src/kernel.cu": KERNEL,
        "src/main.cpp": MAIN,
        "seven.c": "int seven(void) { int class = 7; return class; }\n",
        "my headers/step.h": "#define STEP 3\n",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("device", [pytest.param("cuda", marks=needs_cuda), "wave32"])
def test_a_program_of_several_files_is_rebuilt_only_for_a_change(
    hipwright, project, device, monkeypatch
):
    monkeypatch.setenv("HIPWRIGHT_CACHE", str(project / "cache"))
    command = ["run", "--device", device, "src/kernel.cu", "src/main.cpp", "seven.c", *FLAGS]

    def run():
        printed = hipwright(*command, "-lcudart", "--", 100, input="x", status=7).stdout
        return printed, {p: p.stat().st_mtime_ns for p in (project / "cache").glob("*/*.o*")}

    printed, products = run()
    assert printed == "153600 x"
    os.utime(project / "src/kernel.cu")
    assert run() == (printed, products)
    (project / "my headers/step.h").write_text("#define STEP 4\n")
    assert run()[0] == "204800 x"


@pytest.mark.slow
def test_objects_and_libraries_are_written_and_linked(hipwright, project):
    wave = ["run", "--device", "wave64"]
    hipwright(*wave, "src/kernel.cu", *FLAGS, "-c", "-o", "kernel.o")
    subprocess.run(["ar", "rcs", "libkernel.a", "kernel.o"], cwd=project, check=True)
    (project / "link").symlink_to("program")
    hipwright(*wave, "src/main.cpp", "seven.c", "-L.", "-lkernel", "-o", "link")
    ran = subprocess.run([project / "program", "2"], input=b"y", capture_output=True)
    assert (ran.returncode, ran.stdout) == (7, b"3072 y")

    hipwright(*wave, "kernel.o", "--shared", "-o", "libtotal.so")
    script = "import ctypes; print(ctypes.CDLL('./libtotal.so').total(50))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=project) == b"76800\n"


@pytest.mark.slow
@needs_cuda
def test_cuda_sees_nvccs_macros(hipwright, tmp_path):
    (tmp_path / "guard.h").write_bytes(b"// caf\xe9\r\n#ifdef __NVCC__\r\n#define OK 1\r\n#endif")
    (tmp_path / "a.cu").write_text(
        '#include "guard.h"\n#include <cstring>\n'
        'int main() { return OK + (__CUDACC_VER_MAJOR__ > 10) + strlen("<< <__NVCC__"); }\n'
    )
    hipwright("run", "a.cu", status=14)


@pytest.mark.slow
def test_a_failed_build_names_the_original(hipwright, project):
    said = hipwright("run", "--device", "wave64", "src/kernel.cu", "-I", "my headers", status=1)
    assert said.stderr.startswith("src/kernel.cu:3:")
    assert "does not build for wave64" in said.stderr
    said = hipwright("run", "--device", "wave64", "src/main.cpp", status=1)
    assert "undefined symbol: total" in said.stderr


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["run"], "name the program's files"),
        (["run", "--device", "gpu", "seven.c"], "the devices are cuda, wave64 and wave32"),
        (["run", "absent.cu"], "cannot read absent.cu"),
        (["run", "notes.txt"], "give .cu, .hip"),
        (["run", "seven.c", "--timeout", "-1"], "give a number of seconds"),
        (["run", "seven.c", "--shared"], "need -o FILE"),
        (["run", "seven.c", "-o", "seven.c"], "that is the name of a source file"),
        (["run", "--hip", "seven.c"], "not as cuda"),
        (["verify", "seven.c", "--tolerance", "int=1"], "the types are"),
        (["verify", "seven.c", "--report", "r.txt"], "must end in .json, .xml or .html"),
        (["verify", "seven.c", "--port", "absent.hip"], "cannot read absent.hip"),
    ],
)
def test_wrong_usage_is_explained(hipwright, project, arguments, text):
    assert text in hipwright(*arguments, status=2).stderr


@pytest.mark.parametrize(("device", "variable"), [("cuda", "CUDA_PATH"), ("wave64", "ROCM_PATH")])
def test_a_missing_toolkit_is_named(hipwright, project, monkeypatch, device, variable):
    monkeypatch.setenv(variable, str(project))
    assert f"set {variable}" in hipwright("run", "--device", device, "seven.c", status=2).stderr
    rows = hipwright("doctor").stdout.split("with no GPU:")[1].splitlines()
    assert any(row.split()[:1] == ["missing"] and variable in row for row in rows)


@pytest.mark.slow
@pytest.mark.parametrize("device", [pytest.param("cuda", marks=needs_cuda), "wave64"])
def test_a_new_header_that_shadows_an_old_one_is_noticed(hipwright, tmp_path, device):
    source = """#include "first.h"
        #include <sub/second.h>
        #if __has_include(<third.h>)
        #include <third.h>
        #else
        #define THIRD 0
        #endif
        int main() { return FIRST + SECOND + THIRD; }"""
    headers = {"late/first.h": "#define FIRST 0\n", "late/sub/second.h": "#define SECOND 0\n"}
    make(tmp_path, {"main.cpp": source, "early/sub/other.h": "", **headers})
    command = ["run", "--device", device, "main.cpp", "-Iearly", "-isystem", "late"]
    hipwright(*command, status=0)
    make(tmp_path, {"first.h": "#define FIRST 1\n"})
    hipwright(*command, status=1)
    make(tmp_path, {"early/sub/second.h": "#define SECOND 2\n"})
    hipwright(*command, status=3)
    make(tmp_path, {"late/third.h": "#define THIRD 4\n"})
    hipwright(*command, status=7)


@pytest.mark.slow
def test_a_changed_library_is_linked_again(hipwright, tmp_path, monkeypatch):
    make(tmp_path, {"main.cpp": 'extern "C" int step();\nint main() { return step(); }\n'})
    monkeypatch.setenv("LIBRARY_PATH", "lib")
    for step in (3, 4):
        make(tmp_path, {"lib/step.c": f"int step(void) {{ return {step}; }}\n"})
        script = "cc -c step.c && ar rcs libstep.a step.o"
        subprocess.run(script, shell=True, check=True, cwd=tmp_path / "lib")
        hipwright("run", "--device", "wave64", "main.cpp", "-lstep", status=step)
