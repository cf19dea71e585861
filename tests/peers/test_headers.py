"""Finding the program's own headers: those of .hip files, and those that are guessed."""

import pytest
from trees import CUDA, HIP, make, read

SHUFFLE = "__device__ int f(int x) { return __shfl_down(x, 32); }\n"


def test_a_hip_file_brings_its_headers(hipwright, tmp_path):
    main = '#include "a.h"\n#include "part.hip"\n#include <b.h>\n' + CUDA
    files = {"main.hip": main, "a.h": SHUFFLE + CUDA, "part.hip": '#include "c.h"\n', "c.h": ""}
    make(tmp_path / "src", files | {"unused.h": ""})
    make(tmp_path, {"inc/b.h": CUDA})
    hipwright("translate", "src/main.hip", "-I", "inc", "-o", "out")
    outside = "hipwright_outside/up1/inc/b.h"
    changed = {
        "main.hip": main.replace("<b.h>", f'"{outside}"'),
        "a.h": SHUFFLE + HIP,
        outside: HIP,
    }
    assert read(tmp_path / "out") == files | changed


def test_a_header_that_cuda_includes_too_keeps_32_lanes(hipwright, tmp_path):
    make(
        tmp_path / "src", {"a.hip": '#include "h.h"\n', "b.cu": '#include "h.h"\n', "h.h": SHUFFLE}
    )
    hipwright("translate", "src", "-o", "out")
    assert "hw_shfl_down(x, 32)" in read(tmp_path / "out")["h.h"]


@pytest.mark.parametrize(
    ("spelling", "headers", "chosen"),
    [
        ("h.h", ["a/far/away/h.h", "h.h"], "a/far/away/h.h"),
        ("h.h", ["a/other/h.h", "a/include/h.h"], "a/include/h.h"),
        ("h.h", ["a/x/h.h", "a/y/h.h", "h.h"], None),
        ("h.h", ["a/include/h.h", "a/src/h.h"], None),
        ("lib/h.h", ["a/b/mylib/h.h", "z/lib/h.h", "a/h.h"], "z/lib/h.h"),
        ("cuda.h", ["a/b/x/cuda.h", "include/cuda.h"], "include/cuda.h"),
    ],
)
def test_the_nearest_header_is_guessed(hipwright, tmp_path, spelling, headers, chosen):
    make(
        tmp_path / "src", {"a/b/main.cpp": f'#include "{spelling}"\n'} | dict.fromkeys(headers, "")
    )
    hipwright("translate", "src", "-o", "out", "--include", "main.cpp")
    assert set(read(tmp_path / "out")) == {"a/b/main.cpp", chosen} - {None}
