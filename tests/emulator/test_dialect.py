"""What nvcc accepts and clang, unaided, does not."""

import re
import subprocess

import pytest
from emulator.support import CASES, needs_cuda
from toolchain import default_gpu, hipcc

pytestmark = pytest.mark.slow
DIALECT = CASES / "dialect"
UNCHECKED = DIALECT / "unchecked.cu"
ADVICE = r"give hipcc -fgpu-defer-diag, and mend .* starting at \S*%s:\d+:\d+: use of undeclared"


@needs_cuda
def test_an_original_is_repaired(hipwright, tmp_path):
    flags = ["-isystem", "system", "-include", "first.h", "-o", tmp_path / "a.out"]
    hipwright("run", "accepted.cu", *flags, cwd=DIALECT)

    def run(*arguments):
        return subprocess.run([tmp_path / "a.out", *arguments], capture_output=True, text=True)

    assert run().stdout == "7407 7407\n"
    said = run("past the end").stderr
    assert said.startswith("accepted.cu:15: error: out-of-bounds read")
    assert "of the shared variable 'pairs', which has 256 bytes" in said


@needs_cuda
@pytest.mark.parametrize("device", ["cuda", "wave64"])
def test_both_sides_read_the_same_spellings(hipwright, device):
    assert hipwright("run", DIALECT / "spellings.cu", "--device", device).stdout == "54321\n"


@needs_cuda
def test_ptx_that_is_only_partly_read_does_not_run(hipwright, tmp_path):
    (tmp_path / "a.cu").write_text(
        '__global__ void k(int x) { asm volatile("add.s32 %0, %0, 2*3;" : "+r"(x)); }\n'
        "int main() { k<<<1, 1>>>(0); cudaDeviceSynchronize(); }\n"
    )
    assert "2*3;' is not modelled" in hipwright("run", "a.cu", status=None).stderr


@needs_cuda
def test_a_real_error_is_not_repaired_away(hipwright, tmp_path):
    (tmp_path / "a.cu").write_text("struct A { int f(); };\nint A::f(int) { return 1; }\n")
    assert re.match(r"a.cu:2:\d+: error: out-of-line", hipwright("run", "a.cu", status=1).stderr)


@needs_cuda
def test_verify_overlooks_what_nvcc_does(hipwright):
    result = hipwright("verify", UNCHECKED, "-DMORE=1", "--device", "wave64")
    assert "exits with status 8\nwave64: agrees" in result.stdout
    assert re.search(ADVICE % "unchecked.cu", result.stderr)


@needs_cuda
def test_a_build_for_the_emulator_overlooks_it_too(hipwright, tmp_path):
    hipcc()
    (tmp_path / "a.cu").write_text(UNCHECKED.read_text())
    result = hipwright("verify", ".", "--build", "nvcc -DMORE=-7 a.cu", "--device", "wave64")
    assert "wave64: agrees" in result.stdout


def test_cc_overlooks_what_nvcc_does(hipwright):
    hipcc()
    said = hipwright("cc", f"-arch={default_gpu()}", "-c", UNCHECKED, "-DMORE=1").stderr
    assert "error" not in said
    said = hipwright("cc", f"-arch={default_gpu()}", "-c", UNCHECKED, status=1).stderr
    lenient = said.split("without the checks that nvcc leaves out")[1]
    assert "'MORE'" in lenient and "misspelt" not in lenient


def test_check_names_the_flags(hipwright, tmp_path):
    hipcc()
    (tmp_path / "a.cu").write_text("#define MORE 0\n" + UNCHECKED.read_text())
    said = hipwright("check", "a.cu", "--compile", status=1).stderr
    assert re.search(ADVICE % "a.cu", said)


@needs_cuda
@pytest.mark.parametrize("device", ["cuda", "wave64"])
def test_a_template_sees_no_later_overload(hipwright, device):
    hipwright("run", DIALECT / "later_overload.cu", "--device", device, status=11)


@needs_cuda
@pytest.mark.parametrize("device", ["cuda", "wave64"])
def test_a_faulty_template_cannot_be_used(hipwright, device):
    said = hipwright("run", UNCHECKED, "-DMORE=never_used(1)", "--device", device, status=1).stderr
    assert "undeclared identifier 'misspelt'" in said


def test_nor_does_a_template_see_it_under_cc(hipwright, tmp_path):
    hipcc()
    hipwright("cc", f"-arch={default_gpu()}", DIALECT / "later_overload.cu", "-o", "a.out")
    assert subprocess.run([tmp_path / "a.out"]).returncode == 11


@needs_cuda
def test_a_shared_barrier_in_a_macro(hipwright, tmp_path):
    (tmp_path / "a.cu").write_text(
        "#include <cuda/barrier>\n"
        "#define DECLARE __shared__ cuda::barrier<cuda::thread_scope_block> bar;\n"
        "__global__ void k(int *n) { DECLARE *n = sizeof bar; }\n"
        "int main() { int *n; cudaMallocManaged(&n, 4); k<<<1, 1>>>(n);\n"
        "    cudaDeviceSynchronize(); return *n; }\n"
    )
    hipwright("run", "a.cu", status=8)


@needs_cuda
def test_an_architecture_that_cuda_has_dropped(hipwright, tmp_path, monkeypatch):
    monkeypatch.setenv("HIPWRIGHT_DEVICE", "cuda")
    (tmp_path / "a.cu").write_text("#if __CUDA_ARCH__ == 350\n__device__ int old;\n#endif\n")
    assert "int old;" in hipwright("cc", "-E", "-arch=sm_35", "a.cu").stdout


@needs_cuda
@pytest.mark.parametrize("options", [["--device", "cuda"], ["--device", "wave64", "-DPORTED"]])
def test_static_members_are_constants_through_any_object(hipwright, options):
    hipwright("run", DIALECT / "constants.cu", *options, status=127)


@needs_cuda
@pytest.mark.parametrize("device", ["cuda", "wave64"])
def test_kernels_call_constexpr_functions_that_may_throw(hipwright, device):
    hipwright("run", DIALECT / "throwing.cu", "--device", device, status=31)
