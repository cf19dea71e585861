"""Input past a limit is refused, and input below it is ported, under caps on memory and CPU time.

The caps tell linear from quadratic, and are no measure of speed: each shape needs a fraction of a
second, and would take minutes if a rule searched the file again for every use.
"""

import resource

import pytest
from trees import CUDA, HIP, make, read

N = 60_000


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))


def numbered(pattern):
    return "".join(pattern.replace("@", str(i)) for i in range(N))


def kernel(body):
    return f"__global__ void f() {{ {body} }}\n"


PAST = {
    "brackets": (lambda: "(" * (31 << 20), "HW2006"),
    "blocks": (lambda: "{{}" * (10 << 20), "HW2006"),
    "conditions": (lambda: "#if A\n" * (5 << 20), "HW2006"),
    "splices": (lambda: "cuda" + "\\\n" * (1 << 20) + "Free", "HW2008"),
}


@pytest.mark.parametrize("shape", PAST)
def test_past_a_limit(hipwright, tmp_path, shape):
    text, code = PAST[shape]
    make(tmp_path / "src", {"a.h": CUDA, "bad.h": text(), "c.h": CUDA})
    result = hipwright("translate", "src", "-o", "out", "-j1", status=1, preexec_fn=capped)
    assert code in result.stderr
    assert read(tmp_path / "out") == read(tmp_path / "src") | {"a.h": HIP, "c.h": HIP}


def test_a_huge_source_is_not_read(hipwright, tmp_path):
    with open(tmp_path / "huge.cu", "wb") as file:
        file.truncate(8 << 30)
    result = hipwright("check", "huge.cu", "--report", "r.html", status=1, preexec_fn=capped)
    assert "HW2005" in result.stderr and "HW2005" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "(" * 1024 + "cudaSuccess" + ")" * 1024,
        "#if A\n" * 1024 + CUDA + "#endif\n" * 1024,
        "#if A\nf(\n#else\ng(\n#endif\ncudaSuccess);\n" * 80_000,
        "\\\n" * 1024 + CUDA,
        " " * ((32 << 20) - len(CUDA)) + CUDA,
    ],
    ids=["brackets", "conditions", "alternatives", "splices", "size"],
)
def test_at_a_limit(hipwright, tmp_path, text):
    make(tmp_path, {"a.h": text})
    ported = hipwright("translate", "a.h", preexec_fn=capped).stdout == text.replace("cuda", "hip")
    assert ported


LONG = {
    "one line": lambda: kernel("cudaFree(p);" * N),
    "caveats": lambda: kernel("cublasCsyrkEx(a);\n" * N + "curandCreateGenerator(a, b);\n" * N),
    "deep blocks": lambda: kernel("{" * 999 + 'asm("trap;");\n' * (N // 8) + "}" * 999),
    "deep calls": lambda: kernel(("cudaEventCreate(" * 999 + "a" + ", 0)" * 999 + ";") * 60),
    "macro chain": lambda: "#define M0(x) cuda##x\n" + numbered("#define M1@(x) M@(x)\n"),
    "pastes": lambda: "#define M(x) " + "a##x " * N + "\nM(Free)\n",
    "quotes": lambda: "#define M(x) " + "#x " * N + "\n" + "M(cudaFree)\n" * N,
    "scopes": lambda: "cub::" * N + "a;\n",
    "open launches": lambda: kernel("k<<<1 " * N).replace("__global__", ""),
    "lost errors": lambda: "void f() {"
    + "k<<<1, 1>>>()," * N
    + "0; cudaFree(0); cudaGetLastError(); }",
    "long PTX": lambda: kernel('asm("' + "%%/* " * 8 * N + '");'),
    "registers": lambda: kernel("register " * N),
    "aliases": lambda: numbered("typedef float4 v@;\nint operator+(A a, B b);\n"),
    "properties": lambda: kernel("x = p.warpSize;\n" * N) + numbered("int cudaMalloc(a@);\n"),
    "members": lambda: kernel("x = p" + ".warpSize" * N + ";"),
    "locks": lambda: kernel("while (atomicCAS(a, 0, 1)) " * (N // 2) + ";"),
    "held locks": lambda: kernel("while (atomicCAS(a, 0, 1)); *a = 0;" * (N // 8)),
    "flags": lambda: kernel("volatile int *f;" + "while (!f[threadIdx.x]); *f = 1;" * (N // 8)),
    "meetings": lambda: kernel("if (threadIdx.x % 2) __syncwarp(); else __syncwarp();" * (N // 8)),
    "large grids": lambda: "void f(size_t n) {" + "k<<<n, 1>>>();" * (N // 2) + "}",
    "HIP names": lambda: kernel(numbered("int hipX@; cudaFree(0);\n")),
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", LONG)
def test_below_the_limits_time_is_linear(hipwright, tmp_path, shape):
    make(tmp_path, {"a.cu": LONG[shape]() + "\ncudaStream_t last;\n"})
    result = hipwright("translate", "a.cu", "-j1", status=None, preexec_fn=capped)
    assert result.returncode in (0, 1)
    assert result.stdout[-19:] == "\nhipStream_t last;\n"


def test_too_much_ptx_is_refused_not_cut_short(hipwright, tmp_path):
    make(tmp_path, {"a.cu": kernel('asm("' + " " * (128 << 10) + 'trap;");')})
    assert "more than 128 KiB of PTX" in hipwright("check", "a.cu", status=1).stderr
