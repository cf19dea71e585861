"""Every row's HIP name is compiled against the real headers, where they are there and new enough.

With `-s` each library prints how many rows were checked.
"""

import sys

import pytest
from toolchain import ROOT, hipcc, rocm_include, rocm_release, run

sys.path.insert(0, str(ROOT / "hipify/names"))
import table  # noqa: E402

SUPPORT = ROOT / "hipify/support"

# What these libraries' rows need, even where they name a support header or none. Any other header
# that a row names must be there.
NEEDED = {
    "blas": "hipblas/hipblas.h",
    "blaslt": "hipblaslt/hipblaslt.h",
    "cub": "hipcub/hipcub.hpp",
    "dnn": "miopen/miopen.h",
    "fft": "hipfft/hipfft.h",
    "nccl": "rccl/rccl.h",
    "nvtx": "roctracer/roctx.h",
    "rand": "hiprand/hiprand.h",
    "solver": "hipsolver/hipsolver.h",
    "sparse": "hipsparse/hipsparse.h",
    "thrust": "thrust/system/hip/error.h",
}


def probe(row):
    """C++ that compiles only if the name exists, whatever kind of thing it is."""
    if row.kind == "namespace":
        return f"namespace alias = ::{row.hip};"
    declaration = f"using ::{row.hip};"
    return declaration if "::" in row.hip else f"\n#ifndef {row.hip}\n{declaration}\n#endif\n"


def header_of(library, row):
    """Where the row's name is declared; None if nowhere, as for a keyword, or not in this ROCm."""
    if library in NEEDED and not (rocm_include() / NEEDED[library]).exists():
        return None
    if row.header.startswith(table.SUPPORT):
        return SUPPORT / row.header.removeprefix(table.SUPPORT)
    if row.header != "-":
        return rocm_include() / row.header
    is_checkable = row.hip.startswith(("thrust", "THRUST", "hipcub"))
    return rocm_include() / NEEDED[library] if is_checkable else None


def support_of(library):
    """What a port includes with the library's main header, which is its first in the table."""
    rows = (row for row in table.cells("headers") if row[2:] and library in row[2].split())
    return next(rows, [])[3:]


def check(tmp_path, library, rows):
    headers = sorted({header_of(library, row) for row in rows})
    lines = ["#include <hip/hip_runtime.h>"]
    lines += [f'#include "{SUPPORT / name}"' for name in support_of(library)]
    lines += ["#include <thrust/system/hip/execution_policy.h>"] if library == "thrust" else []
    lines += [f'#include "{header}"' for header in headers]
    lines += [f"namespace row{i} {{ {probe(row)} }}" for i, row in enumerate(rows)]
    (tmp_path / "rows.hip").write_text("\n".join(lines) + "\n")
    flags = ["--offload-arch=gfx90a", "--cuda-device-only", "-std=c++17", "-w", "-ferror-limit=0"]
    run([hipcc(), *flags, "-fsyntax-only", "-c", "rows.hip"], cwd=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("library", table.LIBRARIES)
def test_counterparts_exist(tmp_path, library):
    ported = [row for row in table.read(library) if row.ported]
    rows = [
        row
        for row in ported
        if header_of(library, row) and table.version(row.since) <= rocm_release()
    ]
    print(f"\n{library}: {len(rows)} rows checked, {len(ported) - len(rows)} not")
    if not rows:
        pytest.skip(f"this ROCm has no headers for {table.LIBRARIES[library]}")
    # ROCm's fp4 and fp6 headers cannot be included together.
    apart = [row for row in rows if row.header == "hip/hip_fp4.h"]
    for group in filter(None, (apart, [row for row in rows if row.header != "hip/hip_fp4.h"])):
        check(tmp_path, library, group)


@pytest.mark.slow
def test_a_wrong_row_is_noticed(tmp_path):
    row = table.Row("cudaFree", "function", "hipFreeAll", "hip/hip_runtime.h")
    with pytest.raises(AssertionError, match="hipFreeAll"):
        check(tmp_path, "runtime", [row])


def test_every_row_is_applied(hipwright, tmp_path):
    rows = [row for library in table.LIBRARIES for row in table.read(library)]
    rows = [row for row in rows if row.kind != "namespace" and row.cuda.startswith(("cu", "CU"))]
    uses = "".join(f"f({row.cuda});\n" for row in rows)
    (tmp_path / "all.h").write_text("#include <cub/cub.cuh>\n" + uses)
    result = hipwright("translate", "all.h", status=1)
    lines = result.stdout.splitlines()[-len(rows) :]
    for row, line in zip(rows, lines, strict=True):
        assert not row.ported or line == f"f({row.hip.strip('-')});"
    assert result.stderr.count("[HW1001]") == sum(not row.ported for row in rows)


def test_a_name_newer_than_the_target_is_an_error(hipwright, tmp_path):
    (tmp_path / "a.h").write_text("cudaStream_t s = cudaStreamLegacy;\n")
    hipwright("check", "a.h", "--rocm", "6.2")
    message = hipwright("check", "a.h", "--rocm", "6.1", status=1).stderr
    assert "a.h:1:18: error: 'cudaStreamLegacy' needs ROCm 6.2" in message


@pytest.mark.parametrize(
    ("arguments", "ported"), [("s, nodes, NULL, n", "s, nodes, n"), ("s, nodes, n, 1",) * 2]
)
def test_cuda_13s_edge_data_is_not_taken_for_a_count(hipwright, tmp_path, arguments, ported):
    (tmp_path / "a.h").write_text(f"int e = cudaStreamUpdateCaptureDependencies({arguments});\n")
    assert hipwright("translate", "a.h").stdout.endswith(f"Dependencies({ported});\n")


def test_fp8_keeps_cudas_formats():
    """AMD's FNUZ formats have another bias, so the same bits are half the value."""
    rows = [row for library in table.LIBRARIES for row in table.read(library)]
    assert [row.cuda for row in rows if "fnuz" in row.hip.lower()] == []
