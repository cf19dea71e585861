"""The build files of a translated tree, which must build it with ROCm alone."""

import os
import re
import shutil

import pytest
from toolchain import default_gpu, hipcc, run
from trees import make

GPU = "--offload-arch=$(HIP_ARCH)"


@pytest.fixture
def port(hipwright, tmp_path):
    def translate(name, text, *options, beside=None):
        make(tmp_path / "src", {name: text} | (beside or {}))
        said = hipwright("translate", "src", "-o", "out", *options).stderr
        once = (tmp_path / "out" / name).read_bytes()
        make(tmp_path / "ported", {name: once})
        hipwright("translate", "ported", "-o", "again")
        assert (tmp_path / "again" / name).read_bytes() == once
        return once.decode(errors="replace"), re.findall(r":(\d+):\d+: warning.*HW1019", said)

    return translate


@pytest.mark.parametrize(
    "before, after",
    [
        ("-arch=sm_80 -O3", f"{GPU} -O3"),
        ("-arch $(ARCH) -c", f"{GPU} -c"),
        ('-gencode arch=compute_$(SM),code=\\"sm_$(SM),compute_$(SM)\\" -g', f"{GPU} -g"),
        ("$(foreach s,$(SMS),-gencode=arch=compute_$s,code=sm_$s)", f"$(foreach s,$(SMS),{GPU})"),
        ("$(if $(DEBUG),-G,-lineinfo)", "$(if $(DEBUG),-g,-gline-tables-only)"),
        ('-Xcompiler -fPIC,-Wall -Xcompiler="$(W)"', "-fPIC -Wall $(W)"),
        ("--compiler-options '-fopenmp -pipe' -w", "-fopenmp -pipe -w"),
        ("-Xcompiler -ffast-math", "-Xarch_host -ffast-math"),
        ("-Xptxas -O3,-dlcm=ca --threads 4 -maxrregcount=$(R) -DX", "-DX"),
        ("--fmad=false -ftz true", "-ffp-contract=off -fgpu-flush-denormals-to-zero"),
        ("--std c++14 -x cu -dc", "-std=c++14 -xhip -fgpu-rdc -c"),
        ("--default-stream per-thread", "-fgpu-default-stream=per-thread"),
        ("-U__CUDA_NO_HALF_OPERATORS__ -DCUDA", "-U__HIP_NO_HALF_OPERATORS__ -DCUDA"),
        ("-lcublas,curand -lcudadevrt -lm", "-lhipblas -lhiprand -lm"),
        ("-Xlinker -rpath,$(D) -Xlinker -z", "-Wl,-rpath,$(D) -Xlinker -z"),
        ("-L/usr/local/cuda-12.4/lib64", "-L$(ROCM_PATH)/lib"),
    ],
)
def test_flags_that_reach_nvcc_through_variables(port, before, after):
    text, warnings = port("Makefile", f"C = nvcc\nA = {before}\nB = $(A)\nall:\n\t$(C) $(B) a.cu\n")
    assert text.endswith(f"C = hipcc\nA = {after}\nB = $(A)\nall:\n\t$(C) $(B) a.cu\n")
    assert warnings == []


def test_other_programs_keep_their_flags(port):
    rest = "\ttar -t -f x && nvcc -t 2 -G a.cu | sed -e s/-G// # -G\r\n\tcc -arch x86_64 -G\r\n"
    text, _ = port("rules.mk", "# nvcc -arch=sm_80\r\nnvcc_log:\r\n" + rest)
    assert text == "# nvcc -arch=sm_80\r\nnvcc_log:\r\n" + rest.replace("nvcc -t 2 -G", "hipcc -g")


def test_what_rocm_lacks_gets_a_located_warning(port):
    lines = ["V := $(shell nvcc --version)", "L = -lnppc", "all:", "\tnvcc -dlink a.o"]
    text, warnings = port("Makefile", "\n".join([*lines, "\tnvidia-smi"]))
    assert warnings == ["1", "2", "4", "5"]
    assert "-lnppc" in text and "-dlink" in text


def test_thrust_raises_the_standard(port):
    beside = {"a.cu": "#include <thrust/sort.h>\n"}
    assert "hipcc -std=c++17 a" in port("Makefile", "a:\n\tnvcc -std=c++11 a.cu", beside=beside)[0]


SETUP = """from torch.utils.cpp_extension import CUDAExtension, CUDA_HOME
arch = []
arch.append("-gencode")
arch.append("arch=compute_%d,code=sm_%d" % (80, 80))
CUDAExtension("m", ["cuda/op.cu", "bind.cpp"], libraries=["cublas", "m"], extra_compile_args={
    "cxx": ["-O2", "-G"],
    "nvcc": ["-O3", "--threads", str(max(1, 2)), '-G', "-Xcompiler", "-fPIC,-g", f"-arch=sm_{80}"],
})
print(CUDA_HOME, "-G")
"""


def test_the_flags_of_an_extension(port):
    text, warnings = port("setup.py", SETUP)
    assert text.splitlines()[2:] == [
        "arch.extend([])",
        "arch.extend([])",
        'CUDAExtension("m", ["cuda/op.cu", "bind.cpp"], libraries=["hipblas", "m"], '
        "extra_compile_args={",
        '    "cxx": ["-O2", "-G"],',
        """    "nvcc": ["-O3", '-g', "-fPIC", "-g", ],""",
        "})",
        'print(CUDA_HOME, "-G")',
    ]
    assert warnings == ["9"]


def test_a_layout_that_renames_sources_renames_them_in_the_build(port):
    beside = {"cuda/op.cu": "", "bind.cpp": "cudaError_t e;\n"}
    text, _ = port("setup.py", SETUP, "--layout", "torch-v2", beside=beside)
    assert '["hip/op.hip", "bind_hip.cpp"]' in text


def test_a_build_that_runs_hipwright_stays(port):
    text = "all:\n\thipwright translate\n\tnvcc -arch=sm_80 a.cu\n"
    assert port("Makefile", text) == (text, [])


def test_in_place_and_back(hipwright, tmp_path):
    text = "project(a CUDA)\n"
    make(tmp_path / "src", {"sub/CMakeLists.txt": text})
    for _ in range(2):
        hipwright("translate", "src", "--in-place")
        assert (tmp_path / "src/sub/CMakeLists.txt").read_text() == (
            'include("${CMAKE_CURRENT_LIST_DIR}/../hipwright_support/rocm.cmake")\nproject(a HIP)\n'
        )
        assert (tmp_path / "src/hipwright_support/rocm.cmake").exists()
    hipwright("clean", "src")
    assert (tmp_path / "src/sub/CMakeLists.txt").read_text() == text
    assert os.listdir(tmp_path / "src") == ["sub"]


def test_a_patch_that_ports_a_build_file_is_its_port(hipwright, tmp_path):
    patch = (
        "--- a/Makefile\n+++ b/Makefile\n@@ -1,2 +1,2 @@\n a:\n-\tnvcc -G a.cu\n+\tmy-hipcc a.cu\n"
    )
    make(tmp_path, {"src/Makefile": "a:\n\tnvcc -G a.cu\n", "patches/own.patch": patch})
    (tmp_path / "patches/series").write_text("version 1\nport own.patch\n")
    hipwright("translate", "src", "-o", "out", "--patches", "patches")
    assert (tmp_path / "out/Makefile").read_text() == "a:\n\tmy-hipcc a.cu\n"


SOURCES = {
    "lib/far.cu": "__device__ float far(float x) { return __shfl_xor_sync(~0u, x, 1); }\n",
    "lib/kernel.cu": """extern __device__ float far(float);
#if defined(__CUDA_ARCH__) && (defined(__FAST_MATH__) || !defined(__OPTIMIZE__))
#error the host's flags have reached the device
#endif
__global__ void k(float *x) { *x = far(*x) + GIVEN; }
void launch(float *x) { k<<<1, 32>>>(x); }
""",
    "main.cpp": """#include <cublas_v2.h>
#include <cuda_runtime.h>
void launch(float *);
int main() { cublasHandle_t h; cublasCreate(&h); launch(nullptr); return cudaDeviceSynchronize(); }
""",
}
BUILDS = {
    "make": {
        "Makefile": """CUDA_HOME ?= /usr/local/cuda
NVCC := $(CUDA_HOME)/bin/nvcc -ccbin $(CXX)
FLAGS = -gencode arch=compute_80,code=sm_80 --expt-relaxed-constexpr \\
\t-Xcompiler -fPIC,-ffast-math -DGIVEN=1
build/app: lib/far.o lib/kernel.o main.o
\tmkdir -p build && $(NVCC) -arch=sm_80 $^ -o $@ -L$(CUDA_HOME)/lib64 -lcublas
%.o: %.cu
\t$(NVCC) $(FLAGS) -dc $< -o $@
main.o: main.cpp
\t$(CXX) -fPIC -I$(CUDA_HOME)/include -c $< -o $@
"""
    },
    "cmake": {
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 70 80)
project(app LANGUAGES CXX CUDA)
find_package(CUDAToolkit 11 REQUIRED)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 11 OR NOT CUDAToolkit_FOUND)
  message(FATAL_ERROR "too old")
endif()
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -Xptxas -v --use_fast_math -DGIVEN=1")
add_subdirectory(lib)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels CUDA::cublas cudart)
""",
        "lib/CMakeLists.txt": """file(GLOB sources *.cu)
add_library(kernels STATIC ${sources})
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 17)
target_compile_options(kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda -G>
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-ffast-math>")
""",
    },
    "FindCUDA": {
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.10)
project(app CXX)
find_package(CUDA REQUIRED)
set(CUDA_SEPARABLE_COMPILATION ON)
set(CUDA_NVCC_FLAGS ${CUDA_NVCC_FLAGS};-gencode;arch=compute_80,code=sm_80;-DGIVEN=1)
include_directories(${CUDA_INCLUDE_DIRS})
cuda_add_executable(app main.cpp lib/far.cu lib/kernel.cu OPTIONS -lineinfo)
target_link_libraries(app ${CUDA_CUBLAS_LIBRARIES})
"""
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("system", BUILDS)
def test_the_tree_builds_with_rocm_alone(hipwright, tmp_path, system):
    if default_gpu() != "gfx942" or not shutil.which("cmake"):
        pytest.skip("this needs CMake, and a ROCm that has gfx942")
    make(tmp_path / "src", SOURCES | BUILDS[system])
    assert "no errors" in hipwright("translate", "src", "-o", "a port").stderr
    environment = {"PATH": f"{os.path.dirname(hipcc())}:/usr/bin:/bin"}
    command = "make" if system == "make" else "cmake -B build && cmake --build build"
    run(["sh", "-c", command], cwd=tmp_path / "a port", env=environment)
    program = tmp_path / "a port/build/app"
    assert b"amdgcn-amd-amdhsa--gfx942" in program.read_bytes()
    libraries = re.findall(r"NEEDED.*\[lib((?:cu|hip|amd)\w+)", run(["readelf", "-d", program]))
    assert sorted(libraries) == ["amdhip64", "hipblas"]
