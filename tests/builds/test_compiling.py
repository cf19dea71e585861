"""`hipwright cc` with ROCm's compiler, and the toolkit root with the host's."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from toolchain import ROOT, default_gpu, hipcc, rocm_include, run
from trees import make

PROGRAM = ROOT / "build/bin/hipwright"
CASES = Path(__file__).resolve().parent / "cases"

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def needs_hipcc():
    hipcc()


@pytest.fixture
def toolkit(hipwright):
    return Path(hipwright("cc", "--toolkit").stdout.strip())


def test_messages_and_dependencies_name_the_originals(hipwright, tmp_path):
    header = "#pragma once\r\ncudaError_t f() { return cudaSuccess; } // caf\xe9\r\n"
    make(tmp_path, {"real/it's.h": "", "device.h": "", "unused.h": ""})
    (tmp_path / "real/it's.h").write_bytes(header.encode("latin-1"))
    (tmp_path / "my é").symlink_to("real")
    source = """#include <it's.h>
#ifdef __CUDA_ARCH__
#include "device.h"
#elif defined(NEVER)
#include "unused.h"
#endif
const char *file = __FILE__, *text = TEXT;
__global__ void k() { WRONG; }
"""
    make(tmp_path, {"src/a $b.cu": source})
    line = ["cc", "-c", "src/a $b.cu", "-I", "my é", "-I.", '-DTEXT="`x` $y.a"', "-o", "$(x) a.o"]
    said = hipwright(*line, status=1).stderr
    assert re.search(r"^src/a \$b.cu:8:\d+: error: .*WRONG", said, re.M)
    hipwright(*line, "-DWRONG=", "-MMD", "-MP", "-MF", "rule", "-MT", "it")
    product = (tmp_path / "$(x) a.o").read_bytes()
    assert re.search(rb"[^/]src/a \$b.cu\0", product) and b"`x` $y.a\0" in product
    assert default_gpu().encode() in product
    assert (tmp_path / "rule").read_text() == (
        "it : src/a\\ $$b.cu \\\n    my\\ é/it's.h \\\n    device.h\n"
        "\nmy\\ é/it's.h:\n\ndevice.h:\n"
    )


def test_whatever_the_compiler_reads_is_ported(hipwright, tmp_path):
    names = ["computed", "absolute", "first"]
    make(tmp_path, {f"{name}.h": f"int {name} = __CUDA_ARCH__;\n" for name in names})
    source = f'#include HEADER\n#include "{tmp_path}/absolute.h"\nTYPE given;\n'
    make(
        tmp_path,
        {"a.cpp": source + "#include <beside.h>\n", "libc/stdio.h": "#include_next <stdio.h>\n"},
    )
    make(tmp_path, {"libc/beside.h": "int beside = __CUDA_ARCH__;\n"})
    flags = ['-DHEADER="computed.h"', "-DTYPE=cudaStream_t", "-include", "first.h", "-arch=sm_70"]
    environment = os.environ | {"HIPWRIGHT_ARCH": "gfx90a,gfx1030"}
    text = hipwright("cc", "-E", "-x", "cu", "a.cpp", "-Ilibc", *flags, env=environment).stdout
    assert re.findall(r"int (\w+) = 700 *;", text) == ["first", "computed", "absolute", "beside"]
    assert "hipStream_t given;" in text


def test_only_what_is_compiled_stops_a_build(hipwright, tmp_path):
    source = "#ifdef WANTED\nint v = cudaDevAttrClusterLaunch;\n#endif\n"
    source += "#ifdef __NVCC__\nint by_nvcc;\n#endif\n"
    make(tmp_path, {"a.cpp": "#include <cuda_runtime_api.h>\n" + source})
    result = hipwright("cc", "-E", "a.cpp")
    assert result.stderr == "" and "int by_nvcc;" in result.stdout
    said = hipwright("cc", "-c", "a.cpp", "-DWANTED", status=1).stderr
    assert re.search(r"^a.cpp:3:9: error: .*no counterpart", said, re.M)
    assert not (tmp_path / "a.o").exists()


def test_hipcc_builds_sources_and_objects_without_a_warning(tmp_path):
    make(tmp_path, {"a.cu": "int f();\nint main() { return f(); }\n"})
    make(tmp_path, {"f.cu": "int f() { return 0; }\n"})
    command = [hipcc(), f"--offload-arch={default_gpu()}", "-Werror"]
    run([*command, "-c", "f.cu", "-o", "f.o"], cwd=tmp_path)
    run([*command, "a.cu", "f.o", "-o", "a"], cwd=tmp_path)


def test_many_calls_share_an_empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPWRIGHT_CACHE", str(tmp_path / "cache"))
    count = 6
    shared = "#include <cuda_runtime.h>\nstatic int size(void) { return sizeof(cudaError_t); }\n"
    shared += '_Static_assert(_Alignof(float4) == 16, "as on the device");\n'
    files = {
        f"f{i}.c": f'#include "all.h"\nint f{i}(void) {{ return size(); }}\n' for i in range(count)
    }
    rules = f"all: {' '.join(f'f{i}.o' for i in range(count))}\n\t$(CC) -lib $^ -o all.a\n"
    make(tmp_path, files | {"all.h": shared, "Makefile": rules})
    run(["make", f"-j{count}", f"CC={PROGRAM} cc"], cwd=tmp_path)
    assert len(re.findall(r" T f\d", run(["nm", "all.a"], cwd=tmp_path))) == count
    entries = os.listdir(tmp_path / "cache/v1")
    assert sum(name.endswith(".toolkit") for name in entries) == 1
    assert not [name for name in entries if name.startswith("scratch")]


def test_separate_compilation(hipwright, tmp_path, toolkit):
    hipwright("cc", "-lib", "-rdc=true", CASES / "separable/helpers.cu", "-o", "libhelpers.a")
    hipwright("cc", "-dc", CASES / "separable/main.cu")
    hipwright("cc", "-dlink", "main.o", "-L.", "-lhelpers", "-o", "device.o")
    line = ["g++", "main.o", "device.o", "libhelpers.a", f"-L{toolkit}/lib64", "-lcudart"]
    run(line, cwd=tmp_path)
    run(["objcopy", "-O", "binary", "-j", ".hip_fatbin", "a.out", "code"], cwd=tmp_path)
    assert len(set(re.findall(rb"_ZL4fillPi[\w.]*\.kd", (tmp_path / "code").read_bytes()))) == 2
    assert re.search(r"GNU_STACK.* RW ", run(["readelf", "-lW", "a.out"], cwd=tmp_path))
    assert "libcudart" not in run(["readelf", "-d", "a.out"], cwd=tmp_path)


LINKED = {
    "no device code": "int main() {}",
    "static variables": """static __constant__ int table[4], more = 2;
namespace { __device__ float4 __align__(32) sum{}; }
__global__ void add() { sum.x = table[1] + more; }
int main() {
    int host[4] = {};
    cudaMemcpyToSymbol(table, host, 16), cudaMemcpyToSymbol(more, host, 4);
    add<<<1, 1>>>();
    cudaMemcpyFromSymbol(host, sum, 16);
}""",
    "bfloat16 on the host": """#include <cuda_bf16.h>
int main(int one, char **) {
    return (float)__nv_bfloat16(one + 3 / 256.f) != 1 + 4 / 256.f ||
           (float)__nv_bfloat16(one + 1 / 256. + 1e-12) != 1 + 2 / 256.f;
}""",
    "NVTX without a library": """#include <nvtx3/nvToolsExt.h>
int main(int count, char **) { if (count > 1) nvtxRangePushA("a"); }""",
}


@pytest.mark.parametrize("name", LINKED)
def test_programs_link(hipwright, tmp_path, name):
    if "NVTX" in name and not (Path(rocm_include()) / "roctracer").is_dir():
        pytest.skip("this ROCm has no ROCTX")
    make(tmp_path, {"a.cu": LINKED[name]})
    hipwright("cc", "-rdc=true", "a.cu")
    if "static" not in name:
        run(["./a.out"], cwd=tmp_path)


def test_own_operators_win_under_gcc(hipwright, tmp_path):
    program = """#include <cuda_runtime.h>
float2 operator*(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
int main() { return (make_float2(0, 1) * make_float2(0, 1)).x != -1; }
"""
    make(tmp_path, {"a.cpp": program})
    hipwright("build", "--", "sh", "-c", "g++ a.cpp -I$CUDA_PATH/include && ./a.out")


@pytest.mark.parametrize(("compiler", "language"), [("gcc", "c"), ("g++", "c++")])
def test_the_toolkits_headers_suit_a_host_compiler(toolkit, tmp_path, compiler, language):
    shutil.which(compiler) or pytest.skip(f"no {compiler}")
    headers = ["cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "cuComplex.h", "vector_types.h"]
    headers += ["nvrtc.h", "cuda_profiler_api.h", "device_launch_parameters.h"]
    if (rocm_include() / "hipblas").exists():
        headers.append("cublas_v2.h")
    source = "#include <assert.h>\n" + "".join(f"#include <{name}>\n" for name in headers)
    source += """struct both { char c; float4 v; };
static_assert(sizeof(struct both) == 32 && CUDA_VERSION == CUDART_VERSION, "");
int main(void) {
    struct cudaDeviceProp properties;
    cudaEvent_t event;
    float *host;
    cudaGetDeviceProperties(&properties, 0);
    cudaEventCreate(&event);
    cudaStreamWaitEvent(0, event);
    cudaMallocHost((void **)&host, 4);
    return cuInit(0) != CUDA_SUCCESS;
}
"""
    command = [compiler, "-Wall", "-Werror", f"-I{toolkit}/include", "-x", language, "-"]
    command += [f"-L{toolkit}/lib64", "-lcudart", "-lcuda", "-o", tmp_path / "a"]
    subprocess.run(command, input=source, text=True, check=True)
    assert b"hipEventCreate" in (tmp_path / "a").read_bytes()
