"""Lists what the vendors' headers declare, through libclang's Python bindings."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clang import cindex  # type: ignore[import-not-found, unused-ignore]

CUDA_HEADERS = """cuda_runtime.h cuda.h cuda_profiler_api.h cudaProfiler.h cuda_fp16.h cuda_bf16.h
    cuda_fp8.h cuda_fp6.h cuda_fp4.h cuComplex.h math_constants.h cooperative_groups.h
    cooperative_groups/reduce.h cooperative_groups/scan.h cooperative_groups/memcpy_async.h
    cuda_pipeline_primitives.h nvrtc.h nvtx3/nvToolsExt.h nvtx3/nvToolsExtCuda.h
    nvtx3/nvToolsExtCudaRt.h cublas_v2.h cublasXt.h cublasLt.h curand.h curand_kernel.h
    curand_mtgp32_host.h cufft.h cufftXt.h cusparse.h cusolverDn.h cusolverSp.h cusolverRf.h
    cusolverMg.h cusolverSp_LOWLEVEL_PREVIEW.h cudnn.h nccl.h cub/cub.cuh"""

HIP_HEADERS = """hip/hip_runtime.h hip/hip_gl_interop.h hip/hip_fp16.h hip/hip_bf16.h hip/hip_fp8.h
    hip/hip_fp6.h hip/hip_fp4.h hip/hip_complex.h hip/hip_math_constants.h
    hip/hip_cooperative_groups.h hip/hiprtc.h roctracer/roctx.h hipblas/hipblas.h
    hipblaslt/hipblaslt.h hiprand/hiprand.h hiprand/hiprand_kernel.h hiprand/hiprand_mtgp32_host.h
    hipfft/hipfft.h hipfft/hipfftXt.h hipsparse/hipsparse.h hipsolver/hipsolver.h miopen/miopen.h
    rccl/rccl.h hipcub/hipcub.hpp"""

DEVICE_HEADERS = ("sm_*.h", "device_atomic_functions.h", "crt/*_functions.h", "crt/sm_*_rt.h")
NAMESPACES = ("cub", "hipcub", "cooperative_groups")
KINDS = {
    "FUNCTION_DECL": "function",
    "FUNCTION_TEMPLATE": "function",
    "TYPEDEF_DECL": "type",
    "TYPE_ALIAS_DECL": "type",
    "TYPE_ALIAS_TEMPLATE_DECL": "type",
    "CLASS_TEMPLATE": "type",
    "CLASS_DECL": "type",
    "STRUCT_DECL": "type",
    "UNION_DECL": "type",
    "ENUM_DECL": "type",
    "ENUM_CONSTANT_DECL": "constant",
    "VAR_DECL": "constant",
    "USING_DECLARATION": "type",
    "MACRO_DEFINITION": "macro",
}


@dataclass
class Parameter:
    name: str
    written: str  # its type
    resolved: str  # the same with every typedef resolved
    optional: bool


@dataclass
class Declaration:
    kind: str
    file: str  # that declares it
    header: str  # that a program includes to get it
    alias: str = ""  # the one name that a macro stands for
    resolved: str = ""  # what a typedef stands for
    overloads: list[list[Parameter]] = field(default_factory=list)


def members(cursor: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for child in cursor.get_children():
        kind = child.kind.name
        is_anonymous = kind == "NAMESPACE" and not child.spelling
        if is_anonymous or kind in ("LINKAGE_SPEC", "UNEXPOSED_DECL"):
            yield from members(child, prefix)
        elif kind == "NAMESPACE" and not prefix and child.spelling in NAMESPACES:
            yield from members(child, f"{child.spelling}::")
        elif (
            kind == "NAMESPACE"
            and prefix
            and re.search(r"^__v|_NS$|^_V_|_SM_|^HIPCUB_", child.spelling)
        ):
            yield from members(child, prefix)
        elif kind in KINDS:
            if child.spelling.isidentifier():
                yield prefix + child.spelling, child
            if kind == "ENUM_DECL" and not child.is_scoped_enum():
                yield from members(child, prefix)


def parameters(function: Any) -> list[Parameter]:
    return [
        Parameter(
            child.spelling,
            child.type.spelling,
            child.type.get_canonical().spelling,
            any(c.kind.is_expression() for c in child.get_children())
            and "[" not in child.type.spelling,
        )
        for child in function.get_children()
        if child.kind.name == "PARM_DECL"
    ]


def declarations(headers: str, root: Path, flags: list[str]) -> dict[str, Declaration]:
    names = headers.split()
    text = "".join(f"#if __has_include(<{h}>)\n#include <{h}>\n#endif\n" for h in names)
    resources = subprocess.check_output(["clang-22", "-print-resource-dir"], text=True).strip()
    unit = cindex.Index.create().parse(
        "all.cu",
        [*flags, "-std=c++17", "-w", "-ferror-limit=0", f"-resource-dir={resources}"],
        [("all.cu", text)],
        cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        | cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES,
    )
    entry: dict[str, str] = {}
    for include in unit.get_includes():
        includer = include.source.name if include.source else ""
        own = names[include.location.line // 3] if includer == "all.cu" else names[0]
        entry.setdefault(include.include.name, entry.get(includer, own))
    found: dict[str, Declaration] = {}
    for name, cursor in members(unit.cursor, ""):
        file = cursor.location.file.name if cursor.location.file else ""
        if not file.startswith((str(root), resources)):
            continue
        known = found.setdefault(name, Declaration(KINDS[cursor.kind.name], file, entry[file]))
        if KINDS[cursor.kind.name] == "function":
            known.overloads.append(parameters(cursor))
        elif cursor.kind.name == "TYPEDEF_DECL":
            known.resolved = cursor.type.get_canonical().spelling
        elif cursor.kind.name == "MACRO_DEFINITION" and cursor.extent.end.column < 200:
            body = [token.spelling for token in cursor.get_tokens()][1:]
            if len(body) == 1 and body[0].isidentifier():
                known.alias = body[0]
    for known in found.values():
        if known.alias in found and found[known.alias].kind != "macro":
            known.kind = found[known.alias].kind
            known.resolved = found[known.alias].resolved
            known.overloads = known.overloads or found[known.alias].overloads
    return found


def cuda(root: Path) -> dict[str, Declaration]:
    flags = ["-x", "cuda", f"--cuda-path={root}", "--offload-arch=sm_90", "--cuda-device-only"]
    flags += [f"-isystem{root}/include", f"-I{root}/include/cccl"]
    found = declarations(CUDA_HEADERS, root, flags)
    # Clang replaces nvcc's device headers with its own, so those are read as text.
    for pattern in DEVICE_HEADERS:
        for path in sorted((root / "include").glob(pattern)):
            text = re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text("latin-1"), flags=re.S)
            text = re.sub(r"\w*DEPRECATED\w*\((?:[^()]|\([^()]*\))*\)", "", text)
            for name in re.findall(r"(?:__device__|_DECL__)[^;#{}]*?\b(\w+)\s*\([^;{}]*?\)", text):
                found[name] = Declaration("function", "device", "cuda_runtime.h")
    return found


def rocm(root: Path) -> dict[str, Declaration]:
    flags = ["-x", "hip", f"--rocm-path={root}", "--offload-arch=gfx90a", "--cuda-device-only"]
    macros = [
        "__HIP_PLATFORM_AMD__",
        "HIPBLAS_V2",
        "HIPBLAS_USE_HIP_HALF",
        "MIOPEN_BETA_API",
        "__AMDGCN_WAVEFRONT_SIZE=64",
    ]
    flags += ["-nogpulib", f"-isystem{root}/include", *(f"-D{macro}" for macro in macros)]
    return declarations(HIP_HEADERS, root, flags)
