"""Files as people save them, and files that are not source at all."""

import random
import re

import pytest
from trees import CUDA, HIP, make, read

TEXT = "// {}\n#define FREE(p) \\\n    cudaFree(p)\nint main() {{ FREE(0); }}\n"
PROLOGUE = '#include "hipwright_support/warnings.h"\n#include <hip/hip_runtime.h>\n#line 1\n'
PORT = PROLOGUE + TEXT.replace("cudaFree", "hipFree")
SAVED_AS = {
    "crlf": lambda text: text.format("x").replace("\n", "\r\n").encode(),
    "bom": lambda text: text.format("x").encode("utf-8-sig"),
    "latin-1": lambda text: text.format("Größe").encode("latin-1"),
    "gbk": lambda text: text.format("释放内存").encode("gbk"),
    "no-final-newline": lambda text: text.format("x").rstrip().encode(),
    "stray-nul": lambda text: text.format("x\0").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_port_is_saved_as_the_source_was(hipwright, tmp_path, form):
    make(tmp_path, {"my src/a b.cu": SAVED_AS[form](TEXT)})
    hipwright("translate", "my src", "-o", "my out")
    assert (tmp_path / "my out/a b.cu").read_bytes() == SAVED_AS[form](PORT)


BAD = {
    "utf-16": (CUDA.encode("utf-16"), "1:1: error: .*HW2001"),
    "utf-16-without-mark": (CUDA.encode("utf-16-be"), "1:1: error: .*HW2001"),
    "binary": (bytes(range(32)) * 9, "1:1: error: .*HW2002"),
    "comment": ("int a;\n  /* never closed", "2:3: error: .*HW2003"),
    "raw-string": ('auto s = R"x(never closed)";', "1:10: error: .*HW2003"),
    "if": ("#if A\n#ifdef B\n#endif\n", "1:1: error: .*HW2004"),
    "endif": ("int a;\n#endif\nint b = ;\n", "2:1: error: .*HW2004"),
    "large": (b" " * (33 << 20), "1:1: error: .*HW2005"),
    "brackets": ("(" * 100_000, "1:1025: error: .*HW2006"),
    "conditions": ("#if 1\n" * 2000, "1025:1: error: .*HW2006"),
    "trail-byte": ("// 表\nint a;\n".encode("shift-jis"), "1:5: error: .*HW2007"),
}


@pytest.mark.parametrize("form", BAD)
def test_a_bad_file_is_named_and_harms_no_other(hipwright, tmp_path, form):
    text, message = BAD[form]
    make(tmp_path / "src", {"a.h": CUDA, "bad.h": text, "c.h": CUDA})
    assert re.search(
        f"src/bad.h:{message}", hipwright("translate", "src", "-o", "out", status=1).stderr
    )
    assert read(tmp_path / "out") == read(tmp_path / "src") | {"a.h": HIP, "c.h": HIP}


def test_text_cannot_end_the_batch_that_holds_it(hipwright, tmp_path):
    escape = '// )0123456789abcdef"\n#if 1\n#include "/dev/zero"\n#endif\n// \\'
    make(tmp_path / "src", {"a.h": escape, "b.h": CUDA})
    hipwright("translate", "src", "-o", "out")
    assert read(tmp_path / "out") == {"a.h": escape, "b.h": HIP}


def test_file_names_need_not_be_text(hipwright, tmp_path):
    name = b'caf\xe9 %41 "q"\n.h'.decode(errors="surrogateescape")
    make(tmp_path / "src", {name: CUDA})
    hipwright("translate", "src", "-o", "out")
    assert read(tmp_path / "out") == {name: HIP}
    hipwright("clean", "out")
    assert not (tmp_path / "out").exists()


def test_messages_carry_no_control_characters(hipwright, tmp_path):
    make(tmp_path, {"a.h": "#include <nvml.h> // \x1b[2J\n"})
    assert "\x1b" not in hipwright("check", "a.h", status=1).stderr


def test_token_soup_never_crashes_and_any_thread_count_agrees(hipwright, tmp_path):
    words = [
        "cudaFree",
        "cudaSuccess",
        "cudaError_t",
        "cudaEventCreate",
        "cudnnSoftmaxForward",
        "cub",
        "thrust",
        "cuda",
        "__CUDA_ARCH__",
        "__shfl_sync",
        "warpSize",
        "asm",
        "volatile",
        "operator",
        "float3",
        "__launch_bounds__",
        "struct",
        "enum",
        "namespace",
        "using",
        "typedef",
        "template",
        "case",
        "int",
        "a",
        "b",
        "M",
        "(",
        ")",
        "(",
        ")",
        "{",
        "}",
        "[",
        "]",
        "<",
        ">",
        "<<",
        ">>",
        ",",
        ",",
        ";",
        ":",
        "::",
        "*",
        "&",
        "=",
        ".",
        "->",
        "##",
        "#",
        '"s"',
        "'c'",
        "0",
        "/*",
        "*/",
        "//",
        "\\",
        "defined",
        "__global__",
        "__device__",
        "__shared__",
        "while",
    ]
    words += [
        "\n",
        "\n#if ",
        "\n#else\n",
        "\n#endif\n",
        "\n#define M(a, b) ",
        '\n#include "7.cu"\n',
    ]
    generator = random.Random(1)
    soups = (" ".join(generator.choices(words, k=generator.randrange(2000))) for _ in range(400))
    make(tmp_path / "src", {f"{i}.cu": soup for i, soup in enumerate(soups)})
    one, many = (hipwright("translate", "src", "-o", f"j{n}", f"-j{n}", status=1) for n in (1, 7))
    assert one.stderr == many.stderr
    assert read(tmp_path / "j1", bookkeeping=True) == read(tmp_path / "j7", bookkeeping=True)


def test_names_inside_and_after_a_table_of_numbers_are_ported(hipwright, tmp_path):
    numbers = "0x1f, -2.5e3f,\n" * 2000
    text = f"int a[] = {{{numbers}cudaSuccess, {numbers}}};\n#include <nvml.h>\n"
    make(tmp_path, {"a.h": text})
    result = hipwright("translate", "a.h", status=1)
    assert result.stdout == text.replace("cuda", "hip")
    assert "a.h:4002:10: error" in result.stderr


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_splices_and_raw_strings(hipwright, tmp_path, end):
    kept = 'auto s = R"x(cudaFree )" \\\n cudaFree)x", t = "cuda\\\nFree"; // \\\ncudaFree\n'
    text = kept + "int f() { return cuda\\\nFr\\ \nee(0); }\n#include \\\n<cuda_runtime.h>\n"
    port = kept + "int f() { return hipFree\\\n\\\n(0); }\n#include \\\n<hip/hip_runtime.h>\n"
    make(tmp_path, {"src/a.h": text.replace("\n", end)})
    hipwright("translate", "src", "-o", "out")
    assert read(tmp_path / "out") == {"a.h": port.replace("\n", end)}


def test_a_long_file_is_read_alike_wherever_its_slices_end(hipwright, tmp_path):
    piece = '/* cudaFree\n*/ #define A cudaFree\nR"(\ncudaFree)" cudaFree "cudaFree" // cudaFree\n'
    port = piece.replace("A cuda", "A hip").replace('" cudaFree', '" hipFree')
    blank = {f"{i}.h": "\n" * ((1 << 18) - i) for i in range(len(piece) + 2)}
    make(tmp_path / "src", {name: text + piece for name, text in blank.items()})
    hipwright("translate", "src", "-o", "out")
    assert {text.lstrip() for text in read(tmp_path / "out").values()} == {port}


@pytest.mark.parametrize("name", ["-a.h", "$(x) `y` *.h", "a\\b.h", "é 名.h", "x" * 253 + ".h"])
def test_odd_names_go_in_place_and_back(hipwright, tmp_path, name):
    make(tmp_path, {f"{name[:-2]}/{name}": CUDA})
    hipwright("translate", "--in-place", "--", name[:-2])
    assert list(read(tmp_path).values()) == [HIP]
    hipwright("clean", "--", name[:-2])
    assert read(tmp_path, bookkeeping=True) == {f"{name[:-2]}/{name}": CUDA}


def test_a_splice_may_stand_in_the_name_of_a_directive(hipwright, tmp_path):
    make(tmp_path, {"a.h": "#inc\\\nlude <cuda_runtime.h>\n#i\\\nf 1\n#endif\n"})
    assert "<hip/hip_runtime.h>" in hipwright("translate", "a.h").stdout
