"""What library and runtime calls mean in a port, where ROCm's counterparts differ."""

import re
import sys
from pathlib import Path

import pytest
from ports import ALL_WARNINGS, cuda_root, messages_of
from toolchain import ROOT, needs_rocm_headers, rocm_5, rocm_include, run

sys.path.insert(0, str(ROOT / "hipify/names"))
import table  # noqa: E402

CASES = Path(__file__).parent / "cases"
HOST_COMPILERS = pytest.mark.parametrize("compiler", ["gcc -xc", "g++ -xc++"])


def ported(hipwright, tmp_path, name, *options):
    assert hipwright("translate", "-q", CASES / name, "-o", "out", *options).stderr == ""
    needs_rocm_headers(tmp_path / "out" / name)
    return tmp_path / "out" / name


def output_on_host(compiler, port, *flags):
    """Builds with no warning, against the stand-ins for ROCm that the source has in it."""
    program = port.with_suffix("")
    command = [*compiler.split(), "-D__HIP_PLATFORM_AMD__", f"-isystem{rocm_include()}", *flags]
    assert messages_of([*command, *ALL_WARNINGS, "-O1", port, "-o", program, "-lm"]) == ""
    return run([program])


@pytest.mark.slow
def test_calls_that_rocm_refuses_do_their_work(hipwright, tmp_path):
    port = ported(hipwright, tmp_path, "refused_by_rocm.cu")
    assert hipwright("run", "--device", "wave64", "--hip", port).stdout == "PASS\n"


REFUSED = """#include <hip/hip_runtime_api.h>
#include <hipblas/hipblas.h>
#include <stdio.h>
int main() {
    hipblasHandle_t h;
    hipblasCreate(&h);
    auto product = [&](hipDataType from, hipblasComputeType_t compute) {
        float x = 0;
        return hipblasGemmEx(h, HIPBLAS_OP_N, HIPBLAS_OP_N, 0, 0, 0, &x, &x, from, 1, &x, from, 1,
                             &x, &x, HIP_R_32F, 1, compute, HIPBLAS_GEMM_DEFAULT);
    };
    printf("%d %d %d %d %d %d %d", hipCtxSynchronize(), hipProfilerStart(),
           hipDeviceSetLimit(hipLimitPrintfFifoSize, 1),
           hipblasSetMathMode(h, HIPBLAS_PEDANTIC_MATH),
           product(HIP_R_32F, HIPBLAS_COMPUTE_32F_FAST_TF32),
           product(HIP_R_8I, HIPBLAS_COMPUTE_32F), product(HIP_R_32F, HIPBLAS_COMPUTE_32F));
}
"""


@pytest.mark.slow
def test_the_emulator_refuses_what_rocm_does(hipwright, tmp_path):
    (tmp_path / "a.hip").write_text(REFUSED)
    needs_rocm_headers(tmp_path / "a.hip")
    result = hipwright("run", "--device", "wave64", "a.hip", "-DHIPBLAS_V2")
    assert result.stdout == "801 801 215 7 7 7 0"


@HOST_COMPILERS
def test_the_driver_api(hipwright, tmp_path, compiler):
    port = ported(hipwright, tmp_path, "driver.c")
    assert output_on_host(compiler, port, CASES / "two_devices.c") == "PASS\n"


WRAPPED = """#include <cudaTypedefs.h>
#define WRAP(name, version) \\
    template <class... Given> CUresult call_##name(void *f, Given... given) \\
    { return f ? ((PFN_##name##_v##version)f)(given...) : name(given...); }
WRAP(cuTensorMapEncodeTiled, 12000)
int main() { return USE; }
"""


def test_a_wrapper_of_a_missing_function_fails_only_if_it_is_used(hipwright, tmp_path):
    (tmp_path / "a.cpp").write_text(WRAPPED)
    assert (
        "a build that uses this code will stop"
        in hipwright("translate", "a.cpp", "-o", "out").stderr
    )
    port = tmp_path / "out/a.cpp"
    needs_rocm_headers(port)
    assert output_on_host("g++", port, "-DUSE=0") == ""
    with pytest.raises(AssertionError, match="cuTensorMapEncodeTiled.* was not declared"):
        output_on_host("g++", port, "-DUSE=call_cuTensorMapEncodeTiled(0)")


@pytest.mark.parametrize(
    "call", ["cusolverRfBatchSolve", "cudaImportExternalSemaphore", "cuMemMapArrayAsync"]
)
def test_a_call_that_rocm_only_declares_is_an_error(hipwright, tmp_path, call):
    (tmp_path / "a.cu").write_text(f"void f() {{ {call}(a, b); }}\n")
    assert "a.cu:1:12: error" in hipwright("check", "a.cu", status=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected"),
    [([], "800 32"), (["--cuda-arch", "750", "--warp", "native"], "750 64")],
)
def test_the_host_reads_what_the_kernels_took(hipwright, tmp_path, options, expected):
    port = ported(hipwright, tmp_path, "properties.cu", *options)
    printed = hipwright("run", "--device", "wave64", "--hip", port).stdout
    assert printed == f"{expected}\n" * 4 + "own 64 3, versions 1 1\n"


@HOST_COMPILERS
def test_properties_from_elsewhere_are_told_by_their_type(hipwright, tmp_path, compiler):
    port = ported(hipwright, tmp_path, "foreign_properties.c")
    assert output_on_host(compiler, port) == "32 8.0, own 64 9.4, versions 1 1\n"
    assert hipwright("translate", port).stdout == port.read_text()


@pytest.mark.parametrize("old", [False, True])
def test_structures_with_addresses_are_laid_out_as_hips(tmp_path, old):
    pairs = [
        ("hw_memcpy_2d", "hip_Memcpy2D", "srcDevice dstDevice Height"),
        ("hw_memcpy_3d", "HIP_MEMCPY3D", "srcDevice dstDevice Depth"),
        ("hw_memset_node", "hipMemsetParams", "dst elementSize height pitch value width"),
        ("hw_driver_resource", "HIP_RESOURCE_DESC", "res.pitch2D.pitchInBytes flags"),
        *[("hw_allocation_node", "hipMemAllocNodeParams", "bytesize dptr")] * (not old),
    ]
    lines = ["#include <stddef.h>", f'#include "{ROOT}/hipify/support/driver.h"']
    for ours, hips, members in pairs:
        sizes = ["sizeof({})", *(f"offsetof({{}}, {member})" for member in members.split())]
        lines += [f'_Static_assert({s.format(ours)} == {s.format(hips)}, "");' for s in sizes]
    include = rocm_5() / "include" if old else rocm_include()
    command = ["gcc", "-xc", "-", "-fsyntax-only", "-D__HIP_PLATFORM_AMD__", f"-I{include}"]
    run(command, input="\n".join(lines))


def recorded(name):
    return (CASES / f"{name}.expected").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["random_device", "random_discrete"])
def test_a_seed_gives_curands_numbers_in_kernels(hipwright, tmp_path, name):
    """The discrete record is what NVIDIA's header draws from the tables of libcurand 10.4."""
    port = ported(hipwright, tmp_path, f"{name}.cu")
    assert hipwright("run", "--device", "wave64", "--hip", port).stdout == recorded(name)


@pytest.mark.parametrize("name", ["CURAND_RNG_PSEUDO_MTGP32", "mtgp32dc_params_fast_11213"])
def test_what_needs_curands_own_table_is_an_error(hipwright, tmp_path, name):
    (tmp_path / "a.cu").write_text(f"#include <curand_mtgp32dc_p_11213.h>\nauto x = {name};\n")
    messages = hipwright("check", "a.cu", status=1).stderr
    assert "a.cu:2:10: error" in messages and "a seed would give other" in messages


def test_a_program_may_bring_that_table(hipwright, tmp_path):
    (tmp_path / "table.h").write_text("mtgp32_params_fast_t mtgp32dc_params_fast_11213[] = {};\n")
    (tmp_path / "a.cu").write_text('#include "table.h"\nauto x = mtgp32dc_params_fast_11213;\n')
    assert hipwright("check", "-q", ".").stderr == ""


@pytest.mark.slow
def test_the_record_of_kernels_is_what_nvidias_header_draws(hipwright):
    if not (cuda_root() / "include/curand_kernel.h").exists():
        pytest.skip("this toolkit has no cuRAND")
    assert hipwright("run", CASES / "random_device.cu").stdout == recorded("random_device")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.c", "a.cu"])
def test_a_seed_gives_curands_numbers_on_the_host(hipwright, tmp_path, name):
    """The record is what the program prints with libcurand 10.4, whose host generators need no GPU.

    A device's generator has a kernel in the .cu file, and none in the .c file.
    """
    (tmp_path / name).write_text(f"#define ON_DEVICE\n{(CASES / 'random_host.c').read_text()}")
    needs_rocm_headers(ported(hipwright, tmp_path, "random_host.c"))
    assert hipwright("run", "--device", "wave64", name).stdout == recorded("random_host")


@pytest.mark.slow
def test_a_host_generator_needs_no_device(hipwright, tmp_path):
    port = ported(hipwright, tmp_path, "random_host.c")
    without_rocm = ["-fno-pie", "-no-pie", "-Wl,--unresolved-symbols=ignore-all", "-static"]
    assert output_on_host("gcc", port, *without_rocm) == recorded("random_host")


@pytest.mark.parametrize("name", ["numbers.c", "numbers.cpp", "generic_numbers.cpp"])
def test_enumerators_keep_cudas_numbers(hipwright, tmp_path, name):
    """The program holds its expectations against CUDA's headers too."""
    compiler = "gcc" if name.endswith(".c") else "g++"
    (tmp_path / name).write_text(
        (CASES / ("numbers.c" if name == "numbers.cpp" else name)).read_text()
    )
    assert hipwright("translate", "-q", name, "-o", "out").stderr == ""
    port = tmp_path / "out" / name
    needs_rocm_headers(port)
    assert output_on_host(compiler, port) == "PASS\n"
    assert hipwright("translate", port).stdout == port.read_text()
    if (cuda_root() / "include/cublas_v2.h").exists():
        run([compiler, f"-I{cuda_root()}/include", name, "-o", "original"], cwd=tmp_path)
        assert run([tmp_path / "original"]) == "PASS\n"


def test_the_lists_of_numbers_are_those_of_the_table():
    hip = {row.cuda: row.hip for library in table.LIBRARIES for row in table.read(library)}
    rows = (row for row in table.cells("numbers") if row[2:] and "Status" not in row[1])
    text = (ROOT / "hipify/support/numbers.h").read_text().replace("\\\n", "")
    text = text.replace("#define HW_NEWER_ATTRIBUTES", "#define HW_NUMBERS_hipDeviceAttribute_t")
    listed = {
        (enumeration, *pair)
        for enumeration, pairs in re.findall(r"#define HW_NUMBERS_(\w+) (.*)", text)
        for pair in re.findall(r"(-?\d+),\s+(\w+)", pairs)
    }
    assert listed == {(enumeration, number, hip[cuda]) for cuda, enumeration, number in rows}


def test_the_table_has_cudas_numbers():
    headers = ["cuda.h", "cuda_runtime_api.h", "cublasLt.h", "curand.h", "cusolverDn.h", "cudnn.h"]
    headers.append("cusparse.h")
    if not all((cuda_root() / "include" / header).exists() for header in headers):
        pytest.skip("this toolkit lacks a library")
    lines = [f"#include <{header}>" for header in headers]
    lines += [f'_Static_assert({r[0]} == {r[2]}, "");' for r in table.cells("numbers") if r[2:]]
    run(["gcc", "-xc", "-", "-fsyntax-only", f"-I{cuda_root()}/include"], input="\n".join(lines))
