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


def test_an_unclosed_value_is_padded_once(hipwright, tmp_path):
    kernel = '#include "b.h"\n__global__ void k(float2 *q) {}\n'
    header = "template <class T> __device__ void f(float *p, int n) { T b = {n * (p[n %) } };\n"
    make(tmp_path, {"src/a.cu": kernel, "src/b.h": header})
    hipwright("translate", "src", "-o", "once")
    make(tmp_path, {"src/b.h": (tmp_path / "once/b.h").read_text()})
    hipwright("translate", "src", "-o", "twice")
    assert (tmp_path / "twice/b.h").read_text().count("hw_padded<T>(") == 1


def test_a_value_with_no_name_after_a_named_one(hipwright, tmp_path):
    make(tmp_path, {"a.cu": "__device__ float4 v = {.y = 1, 2};\n"})
    assert hipwright("translate", "a.cu").stdout.endswith("v = {0, 1, 2, 0};\n")
