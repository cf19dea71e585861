"""Debian 12's ROCm 5.2, named by ROCM_PATH."""

import pytest
from emulator.support import needs_cuda
from toolchain import CASES, rocm_5

pytestmark = pytest.mark.slow

# Only a port for ROCm 5 has this as a half: there the members of half2 are integers.
TEMPLATE = """#include <cuda_fp16.h>
#include <cstdio>
template <typename T> __global__ void first(T *pairs, float *out) { *out = pairs[0].x; }
__global__ void fill(__half2 *pairs) { *pairs = __floats2half2_rn(1.5f, 2); }
int main() {
    float *out;
    cudaMallocManaged(&out, 8);
    fill<<<1, 1>>>((__half2 *)out + 1);
    first<<<1, 1>>>((__half2 *)out + 1, out);
    cudaDeviceSynchronize();
    printf("%g\\n", *out);
}
"""


@pytest.fixture(autouse=True)
def old_rocm(plain_environment, monkeypatch):
    monkeypatch.setenv("ROCM_PATH", str(rocm_5()))
    monkeypatch.delenv("HIPWRIGHT_ARCH")


@needs_cuda
def test_verify_ports_for_it(hipwright, tmp_path):
    (tmp_path / "a.cu").write_text(TEMPLATE)
    assert hipwright("verify", "a.cu").stdout.count("agrees") == 2


def test_cc_ports_and_builds_for_it(hipwright, tmp_path):
    (tmp_path / "a.cu").write_text(TEMPLATE)
    assert "hw_halves(pairs[0])" in hipwright("cc", "-E", "a.cu").stdout
    hipwright("cc", "a.cu")
    program = (tmp_path / "a.out").read_bytes()
    assert b"libamdhip64.so.5" in program and b"amdhsa--gfx90a" in program


def test_check_compiles_with_it(hipwright):
    names = ["bf16_pair_math", "cg_tile_reduce", "half2_members", "texture_linear_float"]
    hipwright("check", *(CASES / f"{name}.cu" for name in names), "--compile", "--rocm", "5.2")
