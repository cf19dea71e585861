"""A call that CUDA's declaration allows must port to one that ROCm's allows, with no warning.

The calls are made from CUDA's headers: one for each overload of each ported function and each
number of arguments. The translator ports them, and ROCm's headers judge the result.
"""

import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field

import pytest
from conftest import PROGRAM
from ports import clang_for_cuda, cuda_root, messages_of
from toolchain import ROOT, default_gpu, hipcc, needs_rocm_headers, rocm_release, run

sys.path.insert(0, str(ROOT / "hipify/names"))
import table  # noqa: E402

pytestmark = pytest.mark.slow

HEADERS = {
    "runtime": "cuda_runtime.h cuda_profiler_api.h",
    "driver": "cuda.h",
    "device": "cuda_runtime.h cuda_bf16.h",
    "half": "cuda_fp16.h cuda_bf16.h",
    "bf16": "cuda_bf16.h",
    "fp8": "cuda_fp8.h",
    "complex": "cuComplex.h",
    "nvrtc": "nvrtc.h",
    "nvtx": "nvtx3/nvToolsExt.h",
    "blas": "cublas_v2.h",
    "blaslt": "cublasLt.h",
    "rand": "curand.h curand_kernel.h",
    "fft": "cufft.h cufftXt.h",
    "sparse": "cusparse.h",
    "solver": "cusolverDn.h cusolverSp.h cusolverRf.h",
    "dnn": "cudnn.h",
    "nccl": "nccl.h",
}

# A line of clang's dump of the syntax tree: its indentation, its kind, and the rest.
NODE = re.compile(r"^([|` -]*)(\w+(?:Decl|Attr)) 0x\w+ (.*)", re.M)
# Marks the call that has led to an error in a header.
IN_TEMPLATE = "note(?=: in instantiation of)"


@dataclass
class Overload:
    result: str
    parameters: list[str] = field(default_factory=list)
    required: int = 0
    marks: set[str] = field(default_factory=set)


def includes(*libraries):
    headers = " ".join(HEADERS[library] for library in libraries).split()
    present = (header for header in headers if (cuda_root() / "include" / header).exists())
    return "".join(f"#include <{header}>\n" for header in present)


def read_overloads(dump):
    """Functions in the global namespace, and templates whose only parameter is a type T."""
    found, around, overload = defaultdict(list), [], None
    for indent, kind, rest in NODE.findall(dump):
        around = [*(node for node in around if node[0] < len(indent)), (len(indent), kind)]
        path = " ".join(k for _, k in around[1:] if k != "LinkageSpecDecl")
        path = path.removeprefix("FunctionTemplateDecl ")
        if path == "FunctionDecl":
            head = re.search(r" (\w+) '(.*?) ?\(", rest)
            overload = Overload(head[2] if head else "")
            if head and not re.search(r"implicit|\.\.\.", rest):
                found[head[1]].append(overload)
        elif path == "FunctionDecl ParmVarDecl":
            overload.parameters.append(re.search(r"'(.*?)'", rest)[1])
            overload.required += not rest.endswith("cinit")
        elif path == f"FunctionDecl {kind}":
            overload.marks.add(kind)
    return found


@pytest.fixture(scope="module")
def declared(tmp_path_factory):
    """The overloads that each name of the tables stands for, perhaps through a macro."""
    source = tmp_path_factory.mktemp("declared") / "all.cu"
    clang = [*clang_for_cuda(), "--cuda-host-only", "-w", source]
    source.write_text(includes(*HEADERS))
    overloads = read_overloads(run([*clang, "-fsyntax-only", "-Xclang", "-ast-dump"]))
    names = [row.cuda for library in HEADERS for row in table.read(library) if row.ported]
    source.write_text(includes(*HEADERS) + "".join(f'"{name}" {name}\n' for name in names))
    meanings = re.findall(r'^"(\w+)" (\w+)$', run([*clang, "-E", "-P"]), re.M)
    return {name: overloads[meaning] for name, meaning in meanings}


def callers(name, overload):
    """A function of one line for each number of arguments and each side that may call."""
    sides = ["__device__"] * ("CUDADeviceAttr" in overload.marks)
    sides += ["__host__"] * ("CUDAHostAttr" in overload.marks or not sides)
    mark = "[[deprecated]] " * ("DeprecatedAttr" in overload.marks)
    result = "auto" if "typename" in overload.result else f"same<{overload.result}>"
    for side in sides:
        for count in range(overload.required, len(overload.parameters) + 1):
            types = overload.parameters[:count]
            if "Occupancy" in name:  # their T is a kernel
                types = ["void (*)()" if kind == "T" else kind for kind in types]
            parameters = ", ".join(f"same<{kind}> a{i}" for i, kind in enumerate(types))
            arguments = ", ".join(f"a{i}" for i in range(count))
            body = f"{{ return {name}({arguments}); }}"
            yield f"{mark}{side} {result} NAME({parameters}) {body}"


def write_calls(path, library, calls):
    head = includes(library) + "template <class Type> using same = Type;\ntypedef float T;\n"
    lines = [call.replace("NAME", f"call{i}", 1) for i, call in enumerate(calls)]
    path.write_text(head + "".join(f"{line}\n" for line in lines))
    return dict(enumerate(calls, head.count("\n") + 1))


def complaints(messages, path, kinds):
    pattern = rf"^\S*{re.escape(path.name)}:(\d+):\d+: (?:{kinds}): (.*)"
    return {int(line): text for line, text in reversed(re.findall(pattern, messages, re.M))}


def faults(folder, library, calls, *options):
    """Returns how many calls were judged, and what is wrong with their ports."""
    source, port = folder / "calls.cu", folder / "out/calls.cu"
    flags = ["-std=c++17", "-fsyntax-only", "-ferror-limit=0", "-fno-caret-diagnostics"]
    lines = write_calls(source, library, calls)
    by_cuda = messages_of([*clang_for_cuda(), "--cuda-host-only", *flags, source], must_pass=False)
    invalid = complaints(by_cuda, source, f"error|{IN_TEMPLATE}")
    valid = [call for line, call in lines.items() if line not in invalid]
    lines = write_calls(source, library, valid)

    command = [PROGRAM, "translate", source, "-o", port.parent, "--cuda-arch=900", *options]
    translation = subprocess.run(command, capture_output=True, text=True)
    refused = complaints(translation.stderr, source, "error")
    assert translation.returncode == bool(refused), translation.stderr
    needs_rocm_headers(port)
    ported = port.read_text().split("#line 1\n")[-1].splitlines()
    refused |= {n: line for n, line in enumerate(ported, 1) if "hw_port::absent_type" in line}

    # gfx942 has no surfaces.
    gpu = "gfx90a" if library == "device" else default_gpu()
    flags += [f"--offload-arch={gpu}", "--cuda-device-only"]
    by_rocm = messages_of([hipcc(), *flags, "-c", port], must_pass=False)
    found = complaints(by_rocm, port, f"error|warning|{IN_TEMPLATE}")
    assert found or "error" not in by_rocm, by_rocm
    wrong = [f"{lines.get(line)}: {text}" for line, text in found.items() if line not in refused]
    return len(lines) - len(refused), sorted(wrong)


@pytest.mark.parametrize("library", HEADERS)
def test_valid_calls_stay_valid(tmp_path, declared, library):
    if not includes(library):
        pytest.skip(f"this toolkit has no {table.LIBRARIES[library]}")
    if rocm_release() < 700:
        pytest.skip("the calls are held against ROCm 7")
    rows = [row for row in table.read(library) if row.kind == "function" and row.ported]
    rows = [row for row in rows if table.version(row.since) <= rocm_release()]
    calls = {c: 0 for row in rows for o in declared.get(row.cuda, []) for c in callers(row.cuda, o)}
    judged, wrong = faults(tmp_path, library, list(calls))
    known = sum(bool(declared.get(row.cuda)) for row in rows)
    print(f"\n{library}: {judged} of {len(calls)} calls of {known} of {len(rows)} functions")
    assert judged > 0.8 * len(calls)
    assert not wrong, "\n".join(wrong)


def test_a_wrong_signature_is_noticed(tmp_path):
    """The map makes the mistake that a row could."""
    calls = ["void NAME(void *p) { cudaFree(p); }", "void NAME(int n) { cudaSetDevice(n); }"]
    (tmp_path / "map.json").write_text('{"custom_map": {"cudaSetDevice": "hipGetDevice"}}')
    judged, (wrong,) = faults(tmp_path, "runtime", calls, "--map", tmp_path / "map.json")
    assert judged == 2 and "no matching function for call to 'hipGetDevice'" in wrong
