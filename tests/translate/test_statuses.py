"""Which ports get the header that keeps HIP from warning, and what else a status needs."""

import pytest
from trees import make, read

INCLUDE = '#include "hipwright_support/warnings.h"\n'
RUNTIME = "#include <cuda_runtime.h>\n"


@pytest.mark.parametrize(
    ("text", "is_needed"),
    [
        ("void f(void *p) { cudaFree(p); }", True),
        ("void f(void *p) { if (p) ::cudaFree(p); }", True),
        ("void f(int n) { switch (n) { case 1: cudaSetDevice(n); } }", True),
        ("#define WAIT cudaDeviceSynchronize()", True),
        ("#define CHECK(call) (call)\nint f() { return cudaFree(0); }", True),
        ("#define TIME(...) { tick(); __VA_ARGS__; }\nint f() { return cudaFree(0); }", True),
        ("cudaError_t release(void *p);", True),
        ("#include <cub/cub.cuh>\nvoid f() { cub::DeviceScan::InclusiveSum(0); }", True),
        ("#include <cuda.h>\nint f(CUcontext c) { return cuCtxSetCurrent(c); }", True),
        ("int f(void *p) { return cudaFree(p); }", False),
        ("void f(void *p) { (void)cudaFree(p); }", False),
        ("#define CHECK(call) if (call) abort()\nvoid f() { CHECK(cudaFree(0)); }", False),
        ("#if 0\nvoid f(void *p) { cudaFree(p); }\n#endif", False),
    ],
)
def test_only_what_hip_warns_of_gets_the_header(hipwright, tmp_path, text, is_needed):
    make(tmp_path, {"a.cu": text + "\n"})
    hipwright("translate", "a.cu", "-o", "out")
    assert (tmp_path / "out/a.cu").read_text().startswith(INCLUDE) == is_needed


def test_the_header_goes_where_the_runtime_is_included(hipwright, tmp_path):
    make(tmp_path / "src", {"a.cpp": '#include "a.h"\nvoid f() { cudaFree(0); }\n', "a.h": RUNTIME})
    hipwright("translate", "src", "-o", "out")
    ports = read(tmp_path / "out")
    assert ports["a.h"].startswith(INCLUDE) and INCLUDE not in ports["a.cpp"]


def test_hip_is_not_read_before_a_macro_that_configures_it(hipwright, tmp_path):
    source = f'#include "config.h"\n{RUNTIME}void f() {{ cudaFree(0); }}\n'
    config = "#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n"
    make(tmp_path / "src", {"a.cpp": source, "config.h": config})
    hipwright("translate", "src", "-o", "out")
    assert read(tmp_path / "out")["a.cpp"].startswith('#include "config.h"\n')


@pytest.mark.parametrize(
    ("switch", "ported"),
    [
        ("(e) { case cudaErrorNotReady: break; }", "(+e)"),
        ("(a ? e : f()) { case cudaErrorNotReady: break; }", "(+(a ? e : f()))"),
        ("(e) { case cudaErrorNotReady: default: break; }", "(e)"),
        ("(auto e = f()) { case cudaErrorNotReady: break; }", "(auto e = f())"),
        ("(kind) { case cudaMemcpyDefault: break; }", "(kind)"),
    ],
)
def test_a_switch_need_not_name_every_status_of_hips(hipwright, tmp_path, switch, ported):
    make(tmp_path, {"a.h": f"void g() {{ switch {switch} }}\n"})
    assert f"switch {ported} {{" in hipwright("translate", "a.h").stdout
