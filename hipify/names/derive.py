#!/usr/bin/env python3
"""Brings the name tables up to date with the vendors' headers.

Every public name of the CUDA toolkit gets a row. A row with no counterpart gets one when a name
formed by HIP's conventions exists and takes the same arguments. Each row's header and first ROCm
version follow the installations given. Pairs whose parameters differ are printed: each needs a
row in calls.tsv, a support function, or the reason "!signature".
"""

import argparse
import re
from pathlib import Path

import table
import vendors
from table import Row
from vendors import Declaration, Parameter

Declarations = dict[str, Declaration]

# Library, the files that declare it, and its public names. The first match counts.
PUBLIC = [
    ("device", r"^device$", r"__(?!nv_|cuda|assert|libcpp|u128|pow_|cmath|[A-Z]|is(fin|inf|nan))"
     r"(?!finite|signbit)|__nv_(bswap|fp128)|atomic|(u|ll|ull)(min|max)$"),
    ("device", r"cuda_(pipeline|awbarrier)_primitives", r"__(pipeline|mbarrier)_"),
    ("half", r"cuda_fp16", r"(?!.*(internal|simpl_|local_))"
     r"(__[hfdisul]|h[a-z2]|nv_half|__nv_half|make_|CUDART_)"),
    ("bf16", r"cuda_bf16", r"(?!.*internal).*bfloat|CUDART_"),
    ("fp8", r"cuda_fp[468]", r"__nv_|__NV_(E\d|SAT|NOSAT)"),
    ("complex", r"cuComplex", r"cu|make_cu"),
    ("constants", r"math_constants", r"CUDART_"),
    ("cg", r"cooperative_groups", r"cooperative_groups::[a-z]"),
    ("cub", r"/cub/", r"cub::|CubDebug|CUB_(VERSION|MAX|MIN|RUNTIME_FUNCTION)"),
    ("nvrtc", r"nvrtc", r"nvrtc|NVRTC_"),
    ("nvtx", r"nvToolsExt", r"nvtx[A-Z]|"
     r"NVTX_(VERSION$|EVENT|MESSAGE|PAYLOAD|COLOR|RESOURCE|SUCCESS|FAIL)"),
    ("blaslt", r"cublasLt", r"cublas|CUBLASLT_"),
    ("blas", r"cublas", r"cublas|CUBLAS_"),
    ("rand", r"curand", r"curand|CURAND_(?!(.*_)?H_*$)|mtgp32(dc)?_(kernel_)?params"),
    ("fft", r"cufft|cudalibxt", r"cufft|CUFFT_|cudaLibXt|cudaXt"),
    ("sparse", r"cusparse", r"cusparse|CUSPARSE_(?!H_|DEPRECATED)|\w+Info(_t)?$"),
    ("solver", r"cusolver", r"cusolver|CUSOLVER(?!.*_H_*$|_DEPRECATED|API)|\w+Info(_t)?$"),
    ("dnn", r"cudnn", r"cudnn|CUDNN_(?!.*_H_*$|DEPRECATED)"),
    ("nccl", r"nccl", r"nccl|NCCL_(?!H_)"),
    ("driver", r"/(cuda|cudaProfiler)\.h", r"cu[A-Z]|cuuint|CU(?!DAAPI|DA_CB$)"),
    ("runtime", r"/(?!cccl)", r"cuda[A-Z]|make_cuda|CUDA_[CRIE]|CUDART_[VC][EB]|u?\w+4_\d\da$"),
]  # fmt: skip

# How HIP forms its names from CUDA's. The first candidate that exists counts.
CONVENTIONS = [
    (r"^cub::", "hipcub::"),
    (r"^CUB_", "HIPCUB_"),
    (r"^Cub", "Hipcub"),
    (r"^cudnn", "miopen"),
    (r"^CUDNN_", "MIOPEN_"),
    (r"^nvtx", "roctx"),
    (r"^(cu|nv)(blas|rand|fft|sparse|solver|rtc)(\w*)_v2(_64)?$", r"hip\2\3\4"),
    (r"^(cu|nv)(blas|rand|fft|sparse|solver|rtc)", r"hip\2"),
    (r"^(CU|NV)(BLAS|RAND|FFT|SPARSE|SOLVER|RTC)", r"HIP\2"),
    (r"^cudaDevAttr", "hipDeviceAttribute"),
    (r"^(make_)?cuda", r"\1hip"),
    (r"^cuda(\w+)", r"hip\1_t"),
    (r"^CUDA_|^CUDART_|^CU_", "HIP_"),
    (r"^CUDART_(\w+_(FP|BF)16)", r"HIPRT_\1"),
    (r"^(make_)?cu(?=[A-Z])(\w+?)(_v\d)?$", r"\1hip\2"),
    (r"^(__)?nv_", "__hip_"),
    (r"^__NV_", "__HIP_"),
    (r"^", ""),
]


def library_of(name: str, declaration: Declaration) -> str | None:
    if "/clang/" in declaration.file or ("cccl" in declaration.file and "cub" not in name.lower()):
        return None
    for library, files, names in PUBLIC:
        if re.search(files, declaration.file):
            return library if re.match(names, name) else None
    return None


def bare(type_name: str) -> str:
    text = re.sub(r"\b(const|struct|enum|union|volatile|__restrict|unsigned)\b|\s", "", type_name)
    return re.sub(r"\[\d*\]", "*", text).replace("longlong", "long")


class Comparison:
    """Compares parameter lists, with CUDA's types read as their counterparts."""

    def __init__(self, rows: list[Row], hip: Declarations) -> None:
        self.hip = hip
        self.hip_of = {row.cuda: row.hip for row in rows if row.kind == "type" and row.ported}

    def shape(self, parameter: Parameter) -> str:
        written = bare(parameter.written)
        base = written.rstrip("*&")
        name = self.hip_of.get(base, base)
        text = bare(parameter.resolved)
        if name in self.hip and self.hip[name].kind == "type":
            text = bare(self.hip[name].resolved or name) + written[len(base) :]
        if "(" in text or "type-parameter" in text:
            return "generic"
        return "integer" if text in ("int", "long", "short", "char", "bool") else text

    def calls(self, declaration: Declaration) -> set[tuple[str, ...]]:
        return {
            tuple(self.shape(parameter) for parameter in overload[:count])
            for overload in declaration.overloads
            for count in range(sum(not p.optional for p in overload), len(overload) + 1)
        }

    def agree(self, cuda: Declaration, hip: str) -> bool:
        """Whether every call of the CUDA function is also a call of the HIP one."""
        offered = self.calls(self.hip[hip])
        return not offered or all(
            any(
                len(call) == len(other)
                and all(b in (a, "generic") for a, b in zip(call, other, strict=True))
                for other in offered
            )
            for call in self.calls(cuda)
        )

    def counterpart(self, name: str, cuda: Declaration | None) -> str | None:
        for pattern, replacement in CONVENTIONS:
            candidate = re.sub(pattern, replacement, name)
            exists = candidate in self.hip and re.search(pattern, name)
            # Device code is overloaded and templated differently, and its compiler checks it.
            checked = candidate != name and "::" not in name
            if exists and not (cuda and checked and not self.agree(cuda, candidate)):
                return candidate
        return None


def first_version(row: Row, releases: dict[str, Declarations]) -> str:
    """Keeps the row's own version where no installation contradicts it."""
    since = row.since
    for release, names in sorted(releases.items(), key=lambda item: table.version(item[0])):
        if row.hip in names:
            return min(since or release, release, key=table.version)
        has_library = any(declaration.header == row.header for declaration in names.values())
        if has_library and table.version(since) <= table.version(release):
            since = ""
    return since


def refresh(
    row: Row, cuda: Declaration | None, releases: dict[str, Declarations], comparison: Comparison
) -> None:
    newest = comparison.hip
    if row.header.startswith((table.SUPPORT, "-")):
        return
    if row.hip not in newest and (row.ported or row.hip in ("!missing", "!removed")):
        had_one = row.hip == "!removed" or any(row.hip in names for names in releases.values())
        row.hip = comparison.counterpart(row.cuda, cuda) or ("!removed" if had_one else "!missing")
    if row.ported:
        row.header = newest[row.hip].header
        row.since = first_version(row, releases)
    else:
        row.header = row.since = ""


def update(cuda: Declarations, releases: dict[str, Declarations]) -> None:
    tables = {library: table.read(library) for library in table.LIBRARIES}
    known = {row.cuda for rows in tables.values() for row in rows}
    known |= {row[0] for row in table.cells("guards")}
    for name, declaration in cuda.items():
        if name not in known and (library := library_of(name, declaration)):
            tables[library].append(Row(name, declaration.kind, "!missing"))
    newest = releases[max(releases, key=table.version)]
    comparison = Comparison([row for rows in tables.values() for row in rows], newest)
    rewritten = {row[0] for row in table.cells("calls")}
    for library, rows in tables.items():
        for row in rows:
            refresh(row, cuda.get(row.cuda), releases, comparison)
            comparable = row.cuda in cuda and row.hip in newest and row.cuda not in rewritten
            comparable &= "::" not in row.cuda
            if comparable and row.hip != row.cuda and not comparison.agree(cuda[row.cuda], row.hip):
                print(f"{library}: {row.cuda} and {row.hip} take different arguments")
        table.write(library, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda", type=Path, default=Path("/usr/local/cuda"))
    parser.add_argument("rocm", nargs="+", metavar="X.Y=DIR", help="a ROCm installation")
    args = parser.parse_args()
    roots = dict(item.split("=", 1) for item in args.rocm)
    update(vendors.cuda(args.cuda), {v: vendors.rocm(Path(root)) for v, root in roots.items()})


if __name__ == "__main__":
    main()
