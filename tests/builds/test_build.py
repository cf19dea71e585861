"""`hipwright build` in front of small projects."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from toolchain import ROOT, default_gpu, hipcc, run, torch_python
from trees import make

HEADER = """#pragma once
#include <cuda_runtime.h>
void launch(int *out, cudaStream_t stream);
inline int answer() { return 1; }
"""
KERNEL = """#include "api.h"
__global__ void k(int *out) {
    out[0] = warpSize;
#ifdef __CUDA_ARCH__
    out[1] = __CUDA_ARCH__;
#endif
}
void launch(int *out, cudaStream_t stream) { k<<<1, 1, 0, stream>>>(out); }
"""
HOST = """#include "api.h"
#include <cstdio>
#if defined(__clang__) && !defined(MAY_BE_CLANG)
#error the build's own compiler is gcc
#endif
int main() {
    int *out;
    cudaDeviceProp facts;
    cudaMallocManaged(&out, 8);
    cudaGetDeviceProperties(&facts, 0);
    launch(out, 0);
    cudaDeviceSynchronize();
    printf("%d %d, %d %d, %d, %s:%d\\n", out[0], facts.warpSize, out[1],
           facts.major * 100 + facts.minor * 10, answer(), __FILE__, __LINE__);
}
"""
MAKEFILE = """CUDA_HOME := /usr/local/cuda
app: kernel.o main.o
\t$(CXX) $^ -o $@ "-L$(CUDA_HOME)/lib64" -lcudart
kernel.o: src/kernel.cu
\t"$(CUDA_HOME)/bin/nvcc" -arch=sm_75 -Xptxas -O2 -Iinclude -MD -c $< -o $@
main.o: src/main.cpp
\t$(CXX) -Iinclude -I/usr/local/cuda/include -MMD -MP -c $< -o $@
-include *.d
"""
PROJECT = {"include/api.h": HEADER, "src/kernel.cu": KERNEL, "src/main.cpp": HOST}
SAID = "32 32, 750 750, 1, src/main.cpp:14\n"


@pytest.fixture(autouse=True)
def needs_hipcc(monkeypatch):
    hipcc()
    for name in ["CC", "CXX", "MAKEFLAGS"]:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def emulated(monkeypatch):
    monkeypatch.setenv("HIPWRIGHT_DEVICE", "wave64")


def compiled(result):
    return sorted(re.findall(r"-c src/(\S+)", result.stdout))


def needed(program):
    return re.findall(r"NEEDED.*\[lib(\w+)", run(["readelf", "-d", program]))


@pytest.mark.slow
def test_make_and_what_a_rebuild_compiles(hipwright, tmp_path):
    make(tmp_path, PROJECT | {"Makefile": MAKEFILE})
    first = hipwright("build", "--report", "r.json", "--", "make")
    assert f"1 file with kernels for {default_gpu()}; ported 3 of 3 source files" in first.stderr
    assert first.stderr.count("-Xptxas -O2 has no effect") == 1
    assert "amdhip64" in needed(tmp_path / "app") and "cudart" not in needed(tmp_path / "app")
    assert "src/main.cpp" in (tmp_path / "r.json").read_text()
    assert compiled(hipwright("build", "make")) == []
    (tmp_path / "src/main.cpp").write_text(HOST + "\n")
    assert compiled(hipwright("build", "make")) == ["main.cpp"]
    assert "kernel.cu" in compiled(hipwright("build", "--arch", "gfx1030", "make"))
    assert b"gfx1030" in (tmp_path / "app").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["g++", "clang++-22 -DMAY_BE_CLANG", "/usr/bin/g++ -O1"])
def test_host_files_agree_with_the_kernels(hipwright, tmp_path, emulated, monkeypatch, compiler):
    project = tmp_path / "my project"
    make(project, PROJECT | {"Makefile": MAKEFILE})
    monkeypatch.setenv("CXX", compiler)
    assert "ported 3 of 3" in hipwright("build", "make", cwd=project).stderr
    assert run([project / "app"]) == SAID


@pytest.mark.slow
def test_several_sources_in_one_call(hipwright, tmp_path, emulated):
    plain = "int cudaFree(int x) { return x; }\n"
    make(tmp_path, PROJECT | {"own.cpp": plain, "flags": "-I include\n'src/main.cpp'"})
    line = "nvcc -arch=sm_75 -Iinclude -c src/kernel.cu && g++ own.cpp @flags kernel.o -lcudart"
    hipwright("build", "sh", "-c", line)
    assert run([tmp_path / "a.out"]) == SAID
    assert "cudaFree(int)" in run(["nm", "-C", tmp_path / "a.out"])


@pytest.mark.slow
def test_the_project_file(hipwright, tmp_path, emulated):
    settings = {"sources": ["."], "output": "hip", "patches": "patches", "cuda_arch": 860}
    make(tmp_path, PROJECT | {"Makefile": MAKEFILE, "hipwright.json": json.dumps(settings)})
    (tmp_path / "patches").mkdir()
    hipwright("translate")
    header, support = tmp_path / "hip/include/api.h", tmp_path / "hip/hipwright_support/queries.h"
    header.write_text(
        header.read_text().replace(
            "inline int answer() { return 1", '#include "new.h"\ninline int answer() { return NEW'
        )
    )
    support.write_text(support.read_text().replace("HW_WIDEST_WARP 32", "HW_WIDEST_WARP 16"))
    make(tmp_path, {"hip/include/new.h": "#define NEW 7\n"})
    hipwright("patch", "save", "--name", "seven")
    hipwright("build", "make")
    assert run([tmp_path / "app"]) == "32 16, 860 860, 7, src/main.cpp:14\n"
    (patch,) = (tmp_path / "patches").glob("*.patch")
    patch.write_text(patch.read_text().replace("NEW 7", "NEW 8"))
    assert compiled(hipwright("build", "make")) == ["kernel.cu", "main.cpp"]
    assert ", 8, " in run([tmp_path / "app"])
    make(tmp_path, {"include/api.h": HEADER.replace("return 1", "return 2")})
    assert "HW5001" in hipwright("build", "make", status=1).stderr


def test_cc_reads_the_nearest_project_file(hipwright, tmp_path):
    names = {"custom_map": {"myAlloc": "yourAlloc"}}
    settings = {"maps": ["names.json"], "output": "hip"}
    source = "#include <cuda_runtime.h>\nvoid myAlloc();\n"
    make(
        tmp_path / "top", {"hipwright.json": json.dumps(settings), "names.json": json.dumps(names)}
    )
    make(tmp_path / "top", {"src/a.cpp": source, "hip/a.cpp": source})
    assert "yourAlloc" in hipwright("cc", "-E", "top/src/a.cpp").stdout
    assert "myAlloc" in hipwright("cc", "-E", "top/hip/a.cpp").stdout
    assert "top/names.json" in hipwright("cc", "-MM", "top/src/a.cpp").stdout


def test_a_finding_is_summed_up_once(hipwright, tmp_path):
    header = "#include <nvml.h>\n"
    make(tmp_path, {"a.h": header, "a.c": '#include "a.h"\n', "b.c": '#include "a.h"\n'})
    line = "cc -c a.c 2>/dev/null; cc -c b.c 2>/dev/null; true"
    said = hipwright("build", "--report", "r.sarif", "sh", "-c", line, status=1).stderr
    assert said.count("a.h:1:10: error") == 1 and "; 1 error\n" in said
    assert len(json.loads((tmp_path / "r.sarif").read_text())["runs"][0]["results"]) == 1


def test_statuses(hipwright):
    assert (
        "the build failed with status 7"
        in hipwright("build", "sh", "-c", "exit 7", status=1).stderr
    )
    assert "no file with kernels" in hipwright("build", "true").stderr
    assert hipwright("build", "-q", "true").stderr == ""
    assert "no-such-tool" in hipwright("build", "no-such-tool", status=2).stderr
    assert "name the build's command" in hipwright("build", status=2).stderr
    assert "AMD GPU" in hipwright("build", "--arch", "sm_80", "true", status=2).stderr


def test_a_real_nvcc_cannot_take_part(hipwright, tmp_path):
    nvcc = shutil.which("nvcc") or pytest.skip("no nvcc")
    make(tmp_path, {"a.cu": ""})
    assert "only-hipwrights-nvcc" in hipwright("build", nvcc, "-c", "a.cu", status=1).stderr


def test_a_compiler_that_the_ports_do_not_reach(hipwright, tmp_path, monkeypatch):
    make(tmp_path, {"bin/gcc": '#!/bin/sh\nunset LD_PRELOAD\nexec /usr/bin/gcc "$@"\n'})
    make(tmp_path, {"a.c": "#include <cuda_runtime.h>\ncudaStream_t stream;\n"})
    (tmp_path / "bin/gcc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert "cannot show the ports" in hipwright("build", "gcc", "-c", "a.c", status=1).stderr


def test_the_probe_of_the_host_compiler(hipwright):
    said = hipwright("cc", ".c", "-Xcompiler", "-dumpfullversion -dumpversion").stdout
    assert said == run(["g++", "-dumpfullversion"])


def test_pythons_own_customization_still_runs(hipwright, tmp_path, monkeypatch):
    make(tmp_path, {"site/sitecustomize.py": "print('mine')"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert hipwright("build", "python3", "-c", "").stdout == "mine\n"


CMAKE = {
    "language": """project(app CXX CUDA)
        set(CMAKE_CUDA_ARCHITECTURES native)
        find_package(CUDAToolkit REQUIRED)
        find_package(CCCL 2.0 CONFIG REQUIRED)
        add_executable(app src/kernel.cu src/main.cpp)
        target_link_libraries(app CUDA::cudart CUDA::cublas CCCL::CCCL)""",
    "FindCUDA": """project(app CXX)
        find_package(CUDA REQUIRED)
        include_directories(include)
        cuda_add_executable(app src/kernel.cu src/main.cpp)""",
}


@pytest.mark.slow
@pytest.mark.parametrize("way", CMAKE)
def test_cmake(hipwright, tmp_path, way):
    shutil.which("cmake") or pytest.skip("no cmake")
    lists = f"cmake_minimum_required(VERSION 3.24)\n{CMAKE[way]}\n"
    make(tmp_path, PROJECT | {"CMakeLists.txt": lists + "include_directories(include)\n"})
    compiler = "-DCMAKE_CXX_COMPILER=/usr/bin/g++"
    said = hipwright("build", "--arch", "gfx1030", "cmake", "-B", "build", compiler).stderr
    assert "0 files with kernels" in said and "warning" not in said
    assert "/usr/local/cuda" not in (tmp_path / "build/CMakeCache.txt").read_text()
    # A build that is configured goes on by itself.
    environment = {name: value for name, value in os.environ.items() if name != "HIPWRIGHT_ARCH"}
    run(["cmake", "--build", "build"], cwd=tmp_path, env=environment)
    assert "amdhip64" in needed(tmp_path / "build/app")
    assert b"gfx1030" in (tmp_path / "build/app").read_bytes()


@pytest.mark.slow
def test_the_static_runtime_may_be_named_under_bstatic(hipwright, tmp_path):
    make(tmp_path, {"a.cpp": "#include <cuda_runtime.h>\nint main() { return cudaFree(0); }\n"})
    hipwright("build", "sh", "-c", "c++ a.cpp -Wl,-Bstatic -lcudart_static -Wl,-Bdynamic -o app")
    assert "amdhip64" in needed(tmp_path / "app")


def test_a_makefile_that_spells_out_cudas_folder(hipwright, tmp_path):
    lines = ["KIT ?= /usr/local/cuda-12.4/", "GPU_CC := /opt/cuda/bin/nvcc\r", "MORE = /opt/cuda"]
    rule = "MORE += x\nall:\n\t@$(KIT)/bin/nvcc --version && $(GPU_CC) --version && echo $(MORE)"
    make(tmp_path, {"Makefile": "\n".join([*lines, rule])})
    said = hipwright("build", "make").stdout
    assert said.count("release 13.0") == 2 and said.endswith("/opt/cuda x\n")


@pytest.mark.slow
def test_meson(hipwright, tmp_path):
    meson = torch_python().parent / "meson"
    meson.exists() or pytest.skip("no meson")
    text = """project('app', 'cpp', 'cuda')
        executable('app', 'src/kernel.cu', 'src/main.cpp', include_directories: 'include',
                   dependencies: dependency('cuda', modules: ['cublas']))"""
    make(tmp_path, PROJECT | {"meson.build": text})
    said = hipwright("build", "sh", "-c", '"$0" setup build && ninja -C build', meson).stderr
    assert "1 file with kernels" in said and "amdhip64" in needed(tmp_path / "build/app")


SETUP = """import torch
from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension
assert CUDA_HOME and torch.version.cuda == "13.0" and torch.cuda.get_device_capability() == (8, 0)
flags = {"nvcc": ["-O3", "--use_fast_math", "-gencode", "arch=compute_80,code=sm_80"], "cxx": []}
setup(name="row_sum", cmdclass={"build_ext": BuildExtension},
      ext_modules=[CUDAExtension("row_sum", ["row_sum.cu", "host.cpp"], extra_compile_args=flags)])
"""
TORCH_HOST = """#include <c10/cuda/CUDAStream.h>
cudaStream_t stream() { return c10::cuda::getCurrentCUDAStream(); }
"""


def foreign_symbols(library):
    """The undefined ones that neither PyTorch nor a library that it names must have."""
    said = subprocess.run(["ldd", "-r", library], capture_output=True, text=True)
    names = re.findall(r"undefined symbol: (\S+)", said.stdout + said.stderr)
    return [name for name in names if not re.search(r"3c10|2at|5torch|6caffe2", name)]


@pytest.mark.slow
def test_a_pytorch_extension(hipwright, tmp_path):
    python = torch_python()
    shutil.copy(ROOT / "examples/torch_extension/csrc/row_sum.cu", tmp_path)
    make(tmp_path, {"setup.py": SETUP, "host.cpp": TORCH_HOST})
    pip = [python, "-m", "pip", "install", "--no-build-isolation", "--no-deps", "-t", "site", "."]
    assert "1 file with kernels" in hipwright("build", *pip, timeout=900).stderr
    (library,) = tmp_path.glob("site/row_sum*.so")
    assert default_gpu().encode() in library.read_bytes() and foreign_symbols(library) == []
    assert not [path for path in tmp_path.iterdir() if "hip" in path.name]


LOAD = """import torch
from torch.utils.cpp_extension import load
assert torch.version.cuda is None
load("jit", ["host.cpp", "k.cu"], build_directory=".", is_python_module=False)
"""


@pytest.mark.slow
def test_an_extension_that_is_loaded(hipwright, tmp_path):
    make(tmp_path, {"job.py": LOAD, "host.cpp": "int host;\n", "k.cu": KERNEL, "api.h": HEADER})
    assert "1 file with kernels" in hipwright("build", torch_python(), "job.py").stderr
    assert "amdhip64" in needed(Path(tmp_path, "jit.so"))


def test_only_code_that_is_used_stops_a_build(hipwright, tmp_path):
    header = """template <int N> __device__ void fence() {
        asm volatile("wgmma.fence.sync.aligned;");
    }"""
    kernel = '#include "a.cuh"\ntemplate <int N> __global__ void k() { if (N) fence<N>(); }\n'
    make(tmp_path, {"a.cuh": header, "a.cu": kernel + "template __global__ void k<USED>();\n"})
    assert "warning" not in hipwright("build", "nvcc", "-c", "-DUSED=0", "a.cu").stderr
    said = hipwright("build", "nvcc", "-c", "-DUSED=1", "a.cu", status=1).stderr
    assert re.search(r"a.cuh:2:\d+: error: the PTX instruction 'wgmma.* \[HW1009\]", said)
    assert "; 1 error" in said
