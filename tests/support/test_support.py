"""The support headers against CUDA's own functions, and whole programs, in the emulator.

cases/NAME.expected is what `hipwright run --device cuda cases/NAME.cu` prints: `LINE.N CHECKSUM`
for each expression, over 2048 seeded inputs.
"""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM
from ports import ALL_WARNINGS, cuda_root, messages_of, new_warnings
from toolchain import (
    CASES,
    ROOT,
    compile_hip,
    default_gpu,
    hipcc,
    rocm_5,
    rocm_include,
    rocm_release,
)

PROBES = Path(__file__).parent / "cases"
EXPRESSIONS = sorted(path.with_suffix(".cu") for path in PROBES.glob("*.expected"))
PROGRAMS = sorted([*CASES.glob("*.cu"), *PROBES.glob("*/*.cu")])
# The support headers whose code differs between GPUs.
BY_GPU = ["warp.h", "turns.h", "images.h", "spills.h", "ptx.h"]
SYNTAX_ONLY = ["-std=c++17", "-fsyntax-only", "--cuda-host-only"]
pytestmark = pytest.mark.slow


def needs_headers_for(source):
    hipcc()
    if "<cub/" in source.read_text() and not (rocm_include() / "hipcub").exists():
        pytest.skip("this ROCm has no hipCUB")
    if "<cuda_fp8.h>" in source.read_text() and rocm_release() < 603:
        pytest.skip("this ROCm has no fp8 types")
    if "cudaRoundZero" in source.read_text() and rocm_release() < 700:
        pytest.skip("this ROCm has no rounding modes")


def run(source, device, *options):
    command = [PROGRAM, "run", "--device", device, source, *options]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.splitlines()


def recorded(source):
    return source.with_suffix(".expected").read_text().splitlines()


@pytest.mark.parametrize("source", EXPRESSIONS, ids=lambda path: path.stem)
def test_the_record_is_what_cuda_computes(source):
    cuda_root()
    assert run(source, "cuda") == recorded(source)
    assert len(recorded(source)) >= 8


@pytest.mark.parametrize("source", EXPRESSIONS, ids=lambda path: path.stem)
def test_the_port_computes_what_cuda_does(source):
    needs_headers_for(source)
    for device in ("wave64", "wave32"):
        assert run(source, device, "-DPORTED") == recorded(source), device


@pytest.mark.parametrize("name", ["half", "bfloat16"])
def test_the_port_for_rocm_5_computes_the_same(monkeypatch, name):
    monkeypatch.setenv("ROCM_PATH", str(rocm_5()))
    source = PROBES / f"{name}.cu"
    assert run(source, "wave64", "-DPORTED", "--rocm", "5.2") == recorded(source)


@pytest.mark.parametrize("name", ["half2_members", "pointer_attributes_unregistered"])
def test_a_program_is_ported_for_rocm_5_where_that_is_to_run_it(monkeypatch, name):
    monkeypatch.setenv("ROCM_PATH", str(rocm_5()))
    assert run(CASES / f"{name}.cu", "wave64") == ["PASS"]


def test_rocm_5_refuses_a_default_port_that_it_would_get_wrong(hipwright, tmp_path):
    hipwright("translate", CASES / "half2_members.cu", "-o", "out")
    with pytest.raises(AssertionError, match="translate with --rocm 5.x"):
        compile_hip(tmp_path / "out/half2_members.cu", rocm=rocm_5())


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_a_program_ports_compiles_and_passes(hipwright, tmp_path, source):
    needs_headers_for(source)
    hipwright("translate", source, "-o", "out")
    port = tmp_path / "out" / source.name
    if re.search(r"cub::(Device|Dispatch)", source.read_text()):
        # Each compilation of these takes half a minute.
        assert messages_of([hipcc(), *ALL_WARNINGS, *SYNTAX_ONLY, port]) == ""
        assert run(port, "wave64", "--hip") == ["PASS"]
    elif any((tmp_path / "out/hipwright_support" / name).exists() for name in BY_GPU):
        assert new_warnings(port, source, "--offload-arch=gfx1030") == []
        assert run(port, "wave64", "--hip") == run(port, "wave32", "--hip") == ["PASS"]
    else:
        assert new_warnings(port, source) == []
        assert run(port, "wave64", "--hip") == ["PASS"]


CRITICAL_SECTIONS = """#include <hip/hip_runtime.h>
#define WORK(n) __builtin_amdgcn_s_sleep(n); atomicExch(m, 0);
__global__ void after(int *m) { while (atomicCAS(m, 0, 1)) {} WORK(71) }
__global__ void inside(int *m) { for (;;) if (!atomicCAS(m, 0, 1)) { WORK(72) break; } }
__global__ void leaving(int *m) {
    while (atomicExch(m, 1)) {}
    if (m[threadIdx.x]) { WORK(73) return; }
    WORK(74)
}
"""


def test_the_compiler_leaves_a_critical_section_in_its_loop(hipwright, tmp_path):
    """Behind the loop, it would wait for the lanes that spin. The assembly marks loops."""

    def in_loops(source):
        command = [hipcc(), f"--offload-arch={default_gpu()}", "--cuda-device-only", "-O3", "-S"]
        subprocess.run([*command, source, "-o", tmp_path / "s"], check=True, capture_output=True)
        blocks = re.split(r"(?m)^(?=\.LBB|; %bb)", (tmp_path / "s").read_text())
        return {n for b in blocks if "Loop" in b for n in re.findall(r"s_sleep (\S+)", b)}

    (tmp_path / "a.hip").write_text(CRITICAL_SECTIONS)
    (tmp_path / "a.cu").write_text(CRITICAL_SECTIONS.partition("\n")[2])
    hipwright("translate", "a.cu", "-o", "out")
    assert in_loops(tmp_path / "a.hip") == set()
    assert {int(n, 0) for n in in_loops(tmp_path / "out/a.cu")} == {71, 72, 73, 74}


STOPS = """#include <cstdlib>
__device__ int from(int lane) { return __shfl_sync(~0u, 1, lane); }
__global__ void split(int *p, int n) { if (threadIdx.x < n) *p = from(31); else *p = -from(0); }
int main(int, char **given) {
    int *p;
    cudaMalloc(&p, 4);
    size_t blocks = atoll(given[1]);
    cudaFuncSetAttribute(split, cudaFuncAttributeMaxDynamicSharedMemorySize, atoi(given[2]));
    split<<<blocks, 64>>>(p, atoi(given[3]));
    cudaDeviceSynchronize();
}
"""


def test_a_port_stops_and_says_why_where_only_the_run_can_tell(hipwright, tmp_path):
    (tmp_path / "a.cu").write_text(STOPS)
    hipwright("run", "--device", "wave64", "a.cu", "-o", "a")
    for arguments, reason in [
        ("1 65536 32", None),
        ("67108864 0 32", "4294967296 threads along x"),
        ("1 65537 32", "65537 bytes of shared memory"),
        ("1 0 20", "line 3: lanes of one warp"),
    ]:
        result = subprocess.run(
            [tmp_path / "a", *arguments.split()], capture_output=True, text=True
        )
        assert bool(result.returncode) == bool(reason), arguments
        assert (reason or "") in result.stdout + result.stderr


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


def all_headers(tmp_path, left_out):
    headers = sorted(
        (ROOT / "hipify/support").glob("*.h"),
        key=lambda h: (h.stem != "spilled_addresses", "rocm5" not in h.name, h.name),
    )
    source = tmp_path / "all.hip"
    source.write_text("".join(f'#include "{h}"\n' for h in headers if h.stem not in left_out))
    return source


def test_the_headers_build_together_as_cxx11_with_no_warning(tmp_path):
    """hipCUB, rocThrust and ROCm's fp4 and fp6 need a later standard."""
    source = all_headers(tmp_path, ["cub", "dispatch", "small_floats", "sort", "thrust"])
    command = [hipcc(), f"--offload-arch={default_gpu()}", "-std=c++11", *ALL_WARNINGS]
    assert messages_of([*command, "-c", "-o", tmp_path / "all.o", source]) == ""


@pytest.mark.parametrize(
    "compiler", [["gcc", "-xc"], ["g++", "-xc++"], ["clang-22", "-xc++"]], ids=" ".join
)
def test_a_host_compiler_takes_the_headers_with_no_warning(tmp_path, compiler):
    command = [*compiler, "-D__HIP_PLATFORM_AMD__", f"-isystem{rocm_include()}", *ALL_WARNINGS]
    source = all_headers(tmp_path, [])
    assert messages_of([*command, "-fsyntax-only", source]) == ""


def test_the_headers_build_under_pytorchs_flags(tmp_path):
    switches = [f"-D__HIP_NO_HALF_{name}__=1" for name in ("OPERATORS", "CONVERSIONS")]
    compile_hip(all_headers(tmp_path, []), "-std=c++17", "-DHIPBLAS_V2", *switches)


def test_gcc_has_bfloat16_and_fp8(hipwright, tmp_path):
    """The values are those that CUDA's headers give with g++."""
    if rocm_release() < 603:
        pytest.skip("this ROCm has no fp8 types")
    hipwright("translate", PROBES / "host_numbers.cpp", "-o", "out")
    command = ["g++", "-D__HIP_PLATFORM_AMD__", f"-isystem{rocm_include()}", *ALL_WARNINGS]
    assert messages_of([*command, tmp_path / "out/host_numbers.cpp", "-o", tmp_path / "a"]) == ""
    said = subprocess.check_output([tmp_path / "a"], text=True)
    assert said == "0x1.c8p-2 0x1.02p+0 inf 4020 1.5 0.34375\n"


@pytest.mark.parametrize("gpu", ["gfx90a", "gfx950", "gfx1100", "gfx1201"])
def test_matrix_cores_of_other_gpus(hipwright, tmp_path, gpu):
    if default_gpu() != "gfx942":
        pytest.skip("this ROCm is too old for these GPUs")
    source = PROBES / "matrices.cu"
    command = ["run", "--arch", gpu, source, "-DPORTED"]
    assert hipwright(*command).stdout.splitlines() == recorded(source)


def test_the_headers_build_together_with_rocm_5(tmp_path):
    compile_hip(all_headers(tmp_path, ["dispatch", "opengl"]), "-std=c++11", rocm=rocm_5())


def test_blas_takes_cudas_types():
    """Only the number of the status for a bad argument is hipBLAS's own."""
    if not (rocm_include() / "hipblas/hipblas.h").exists():
        pytest.skip("this ROCm has no hipBLAS")
    probe = ROOT / "tests/emulator/cases/probes/blas.cu"
    expected = probe.with_suffix(".expected").read_text().replace("dimension 7", "dimension 3")
    assert run(probe, "wave64") == expected.splitlines()


def test_textures_and_surfaces_work_in_software(hipwright, tmp_path):
    if default_gpu() != "gfx942":
        pytest.skip("this ROCm has no gfx942")
    source = PROBES / "programs/images.cu"
    said = hipwright("verify", source, "-DIN_SOFTWARE", "--device", "wave64", "--show-output")
    assert "PASS" in said.stdout + said.stderr and "wave64: agrees" in said.stdout
    hipwright("translate", source, "-o", "out")
    compile_hip(tmp_path / "out/images.cu", "-DIN_SOFTWARE", "--offload-arch=gfx1030")


def test_software_samples_as_cuda_does():
    probe = ROOT / "tests/emulator/cases/probes/textures.cu"
    assert run(probe, "wave64") == run(probe, "wave32") == recorded(probe)


GIVEN_MASKS = """#include <cstdio>
#include <cstdlib>
#define VOTE(...) __match_any_sync(__VA_ARGS__)
__device__ unsigned low(unsigned mask, int v) { return VOTE(mask, v); }
__device__ unsigned high(unsigned mask, int v) { return VOTE(mask, -v); }
__device__ unsigned either(unsigned some, unsigned others, int v) {
    if (v < 16) return low(some, v);
    else return high(others, v);
}
__global__ void kernel(const unsigned *m, unsigned *out) {
    if (threadIdx.x < 31) out[threadIdx.x] = either(m[0], m[1], m[2] + threadIdx.x);
}
int main(int, char **words) {
    unsigned *m;
    cudaMallocManaged(&m, 256);
    for (int i = 0; i < 3; i++) m[i] = strtoul(words[i + 1], 0, 16);
    kernel<<<1, 32>>>(m, m + 8);
    printf("%d %x", cudaDeviceSynchronize(), m[8 + 20]);
}
"""


def test_lanes_that_cannot_meet_under_a_given_mask_stop_the_kernel(hipwright, tmp_path):
    (tmp_path / "a.cu").write_text(GIVEN_MASKS)
    needs_headers_for(tmp_path / "a.cu")
    command = [PROGRAM, "run", "--device", "wave64", tmp_path / "a.cu", "--"]
    for harmless in (["ffff", "ffff0000", "0"], ["ffffffff", "ffffffff", "10"]):
        assert subprocess.check_output([*command, *harmless], text=True) == "0 100000"
    split = subprocess.run([*command, "ffffffff", "ffffffff", "0"], capture_output=True, text=True)
    assert "[HW1017]" in split.stdout + split.stderr and "0 100000" not in split.stdout


def test_lanes_that_come_to_a_warp_function_later_stop_the_kernel():
    source = Path(__file__).parent / "cases/latecomers.cu"
    needs_headers_for(source)

    def run(device, choice):
        command = [PROGRAM, "run", "--device", device, source, "--", str(choice)]
        result = subprocess.run(command, capture_output=True, text=True)
        return result.stdout + result.stderr

    for choice in range(13):
        assert run("cuda", choice) == "PASS\n"
        stopped = run("wave64", choice)
        assert "[HW1017]" in stopped and "PASS" not in stopped
    for choice in range(100, 107):
        assert run("cuda", choice) == run("wave64", choice) == "PASS\n"


TURNS_AT_A_FLAG = """#include <cstdlib>
__global__ void kernel() {
    __shared__ volatile int turn;
    turn = 0;
    __syncthreads();
    if (threadIdx.x == 0) for (int i = 0; i < 4; i += 2) { while (turn != i) {} turn = i + 1; }
    else if (threadIdx.x == 32)
        for (int i = 1; i < 4; i += 2) { while (turn != i) {} turn = i + 1; }
}
int main(int, char **words) { kernel<<<1, atoi(words[1])>>>(); return cudaDeviceSynchronize(); }
"""


def test_warps_that_cannot_be_kept_apart_stop_and_do_not_hang(tmp_path):
    (tmp_path / "a.cu").write_text(TURNS_AT_A_FLAG)
    needs_headers_for(tmp_path / "a.cu")
    command = [PROGRAM, "run", "--device", "wave64", "--timeout", "20", tmp_path / "a.cu", "--"]
    for threads, stops in (("512", False), ("48", True), ("544", True), ("1024", True)):
        result = subprocess.run([*command, threads], capture_output=True, text=True)
        assert bool(result.returncode) == ("[HW1011]" in result.stdout + result.stderr) == stops


SWITCHED_WIDTH = """#ifdef MYLIB_USE_ROCM
constexpr int lanes = 64;
#else
constexpr int lanes = 32;
#endif
"""
USES_WIDTH = """#include "width.h"
__global__ void kernel(int *v) { *v = __shfl_xor_sync(~0u, *v, lanes / 2); }
"""


def test_widths_are_mixed_only_while_the_programs_switch_is_on(hipwright, tmp_path):
    hipcc()
    (tmp_path / "width.h").write_text(SWITCHED_WIDTH)
    (tmp_path / "a.cu").write_text(USES_WIDTH)
    assert "will stop [HW1016]" in hipwright("translate", "a.cu", "width.h", "-o", "out").stderr
    compile_hip(tmp_path / "out/a.cu", *SYNTAX_ONLY)
    with pytest.raises(AssertionError, match=r"error: this branch is for whole .* \[HW1016\]"):
        compile_hip(tmp_path / "out/a.cu", *SYNTAX_ONLY, "-DMYLIB_USE_ROCM")
