"""What the fuzzers have found, through the program itself. Their seeds have the same inputs."""

import pytest
from trees import make

MMA = "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%0,%0,%0}, {%0,%0}, @, {%0,%0,%0,%0};"


@pytest.mark.parametrize(
    ("operand", "status", "text"), [("", 1, "lacks an operand"), ("%0", 0, "px::words(hw_0),")]
)
def test_a_list_of_ptx_operands_without_its_braces(hipwright, tmp_path, operand, status, text):
    make(tmp_path, {"a.cu": f'void f() {{ asm("{MMA.replace("@", operand)}" : "+r"(x)); }}'})
    result = hipwright("translate", "a.cu", status=status)
    assert text in (result.stderr if status else result.stdout)


def test_dropping_a_word_makes_no_directive(hipwright, tmp_path):
    make(tmp_path, {"a.cu": "register#include <cuda.h>\n"})
    assert hipwright("translate", "a.cu").stdout.endswith("\nregister#include <cuda.h>\n")


def test_ported_names_in_braces_are_no_variables(hipwright, tmp_path):
    make(tmp_path, {"a.cuh": "unsigned flags[] = {cudaEventDefault, CU_EVENT_BLOCKING_SYNC};\n"})
    port = hipwright("translate", "a.cuh").stdout
    make(tmp_path, {"a.cuh": port})
    assert "hipEventDefault" in port and hipwright("translate", "a.cuh").stdout == port


def test_a_version_macro_is_no_type(hipwright, tmp_path):
    make(tmp_path, {"a.cu": "void f() { CUDART_VERSION * cudaErrorUnknown; }\n"})
    assert "* hipErrorUnknown;" in hipwright("translate", "a.cu").stdout


@pytest.mark.parametrize(
    "code",
    [
        "template <class T> __device__ void f(float *p, int n) { T b = {n * (p[n %) } };\n",
        "__device__ float2 v{f({ } };\n",
        "__device__ float2 v{n) + 1};\n",
    ],
)
def test_values_with_a_stray_bracket_are_left_alone(hipwright, tmp_path, code):
    make(tmp_path, {"a.cu": "float2 q;\n" + code})
    assert hipwright("translate", "a.cu").stdout.endswith(code)


def test_a_value_with_no_name_after_a_named_one(hipwright, tmp_path):
    make(tmp_path, {"a.cu": "__device__ float4 v = {.y = 1, 2};\n"})
    assert hipwright("translate", "a.cu").stdout.endswith("v = {0, 1, 2, 0};\n")


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        (b"__global__ void __maxnreg__(\n32\r)\nk();\n", 4),
        (b"__global__ void __maxnreg__(\r32\n)k();\n", 3),
        (b"__global__ void\r__maxnreg__(32)\nk();\n", 3),
        (b"#define FEW __maxnreg__(\\\r32)\n__global__ void k();\n", 3),
    ],
)
def test_dropped_text_joins_no_cr_to_a_lf(hipwright, tmp_path, code, lines):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.cu").write_bytes(code)
    hipwright("translate", "src", "-o", "out")
    port = (tmp_path / "out/a.cu").read_bytes().splitlines()
    assert b"maxnreg" not in b"".join(port)
    assert len(port) - port.index(b"#line 1") - 1 == lines


def test_a_launch_keeps_its_error_once(hipwright, tmp_path):
    code = 'void f() { k<<<1, 1>>>(); k<<<1, 1>>>(); getLastCudaError("k"); }\n'
    make(tmp_path, {"src/a.cu": '#include "b.h"\n', "src/b.h": code})
    hipwright("translate", "src", "-o", "once")
    make(tmp_path, {"src/b.h": (tmp_path / "once/b.h").read_text()})
    hipwright("translate", "src", "-o", "twice")
    assert (tmp_path / "twice/b.h").read_text().count("hw_keep_error()") == 1


def test_an_initializer_in_a_macro_is_no_scope(hipwright, tmp_path):
    macro = "#define M CUDART_VERSION n { int cudaSetDevice(int); }\n"
    make(tmp_path, {"a.cu": macro + "namespace n { int e = cudaSetDevice(0); }\n"})
    assert "e = hipSetDevice(0);" in hipwright("translate", "a.cu").stdout


def test_an_attribute_declares_nothing(hipwright, tmp_path):
    make(tmp_path, {"a.cu": "__maxnreg__(int cudaError) cudaError f();\n"})
    assert hipwright("translate", "a.cu").stdout.endswith("hipError_t f();\n")
