"""The support headers against CUDA's own functions, and whole programs, in the emulator."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM
from toolchain import CASES, ROOT, compile_hip, hipcc, rocm_include, rocm_release

PROBES = Path(__file__).parent / "cases"
REFUSED = "spin_lock_within_warp"
PROGRAMS = [p for p in sorted([*CASES.glob("*.cu"), *PROBES.glob("*/*.cu")]) if p.stem != REFUSED]
pytestmark = pytest.mark.slow


def needs_headers_for(source):
    hipcc()
    if "<cub/" in source.read_text() and not (rocm_include() / "hipcub").exists():
        pytest.skip("this ROCm has no hipCUB")
    if "<cuda_fp8.h>" in source.read_text() and rocm_release() < 603:
        pytest.skip("this ROCm has no fp8 types")


def run(source, device, *options):
    command = [PROGRAM, "run", "--device", device, source, *options]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.splitlines()


@pytest.mark.parametrize("source", sorted(PROBES.glob("*.cu")), ids=lambda path: path.stem)
def test_the_port_computes_what_cuda_does(source):
    """Each line is `LINE.N CHECKSUM` for one expression over 2048 seeded inputs."""
    needs_headers_for(source)
    shutil.which("nvcc") or pytest.skip("no CUDA")
    expected = run(source, "cuda")
    assert len(expected) >= 8
    for device in ("wave64", "wave32"):
        assert run(source, device, "-DPORTED") == expected, device


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_a_program_ports_compiles_and_passes(hipwright, tmp_path, source):
    needs_headers_for(source)
    hipwright("translate", source, "-o", "out")
    port = tmp_path / "out" / source.name
    compile_hip(port, "--offload-arch=gfx1030")
    for device in ("wave64", "wave32"):
        assert run(port, device, "--hip") == ["PASS"], device


def test_a_spin_lock_is_refused(hipwright):
    assert ".cu:6:12: error" in hipwright("check", CASES / f"{REFUSED}.cu", status=1).stderr


NATIVE = """#include <cstdio>
__global__ void sum(int *out) {
    int v = 1;
    for (int step = warpSize / 2; step; step /= 2) v += __shfl_xor_sync(0xffffffff, v, step);
    out[threadIdx.x / 32] = v * 1000 + __popcll(__ballot_sync(0xffffffff, 1));
}
int main() {
    int *out;
    cudaMallocManaged(&out, 8);
    sum<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    printf("%d\\n", out[1]);
}
"""


def test_native_warps_have_the_hardwares_width(hipwright, tmp_path):
    hipcc()
    source = tmp_path / "native.cu"
    source.write_text(NATIVE)
    messages = hipwright("check", source, "--warp", "native").stderr
    assert ":5:23: warning: this number may assume 32" in messages
    assert ":5:49: warning: CUDA gives this mask" in messages
    assert run(source, "wave64", "--warp", "native") == ["64064"]
    assert run(source, "wave32", "--warp", "native") == run(source, "wave64") == ["32032"]


def test_the_headers_build_together_as_cxx11(tmp_path):
    """hipCUB needs a later standard."""
    headers = sorted(set((ROOT / "hipify/support").glob("*.h")) - {ROOT / "hipify/support/cub.h"})
    source = tmp_path / "all.hip"
    source.write_text("".join(f'#include "{header}"\n' for header in headers))
    compile_hip(source, "-std=c++11")


def test_blas_takes_cudas_types():
    """Only the number of the status for a bad argument is hipBLAS's own."""
    if not (rocm_include() / "hipblas/hipblas.h").exists():
        pytest.skip("this ROCm has no hipBLAS")
    probe = ROOT / "tests/emulator/cases/probes/blas.cu"
    expected = probe.with_suffix(".expected").read_text().replace("dimension 7", "dimension 3")
    assert run(probe, "wave64") == expected.splitlines()
