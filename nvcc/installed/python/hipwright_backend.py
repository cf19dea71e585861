"""Builds emulator/torch for the installed PyTorch and the emulated device, once, and loads it."""

import ctypes
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

OWN = Path(__file__).resolve().parents[3]
SOURCES = OWN / "emulator/torch"


def kept(suffix: str, facts: list[object], make: Callable[[Path], None]) -> Path:
    """An entry of the cache."""
    digest = hashlib.sha256(os.fsencode(repr(facts))).hexdigest()[:32]
    entry = Path(os.environ["HIPWRIGHT_ENTRIES"], digest + suffix)
    if not entry.exists():
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=entry.parent) as scratch:
            make(Path(scratch, "product"))
            Path(scratch, "product").rename(entry)
    entry.touch()
    return entry


def run(*command: object) -> str:
    environment = {
        name: value for name, value in os.environ.items() if name != "HIPWRIGHT_PACKAGES"
    }
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    if done.returncode:
        raise ImportError(f"{done.stderr[-4000:]}\nhipwright's device is made for PyTorch 2.13")
    return done.stdout


def build(product: Path, torch: Path, facts: list[object]) -> None:
    device, toolkit, clang = (
        os.environ[name] for name in ("HIPWRIGHT_DEVICE", "CUDA_HOME", "HIPWRIGHT_CLANG")
    )
    print(f"hipwright: building PyTorch's {device} device, once", file=sys.stderr, flush=True)
    program = (
        "from torch.utils.cpp_extension import include_paths as f; print(*f('cuda'), sep='\\n')"
    )
    folders = [*run(sys.executable, "-c", program).splitlines(), SOURCES / "include"]
    common = [
        clang,
        "-std=c++20",
        "-O1",
        "-fPIC",
        "-w",
        f"-I{OWN}",
        *(f"-isystem{f}" for f in folders),
    ]

    def compile_neutral(output: Path) -> None:
        run(*common, "-c", SOURCES / "neutral.cpp", "-o", output)

    neutral = kept(".o", facts, compile_neutral)
    vendor = [f"-isystem{toolkit}/include"]
    vendor += [] if device == "cuda" else ["-DUSE_ROCM=1", "-D__HIP_PLATFORM_AMD__=1"]
    links = [
        f"-L{torch}/lib",
        "-Xlinker",
        f"-rpath={torch}/lib",
        "-lc10",
        "-ltorch_cpu",
        f"-L{toolkit}/lib64",
        "-lcudart",
    ]
    run(*common, *vendor, "-shared", SOURCES / "vendor.cpp", neutral, *links, "-o", product)


def load(torch: Path) -> None:
    """Before PyTorch's own extension module, which asks only once what devices there are."""
    if any((torch / f"lib/libtorch_{vendor}.so").exists() for vendor in ("cuda", "hip")):
        raise ImportError("hipwright's emulator needs a PyTorch that was built for the cpu alone")
    sources = sorted(path for path in SOURCES.iterdir() if path.is_file())
    facts: list[object] = [
        torch,
        *(path.read_bytes() for path in [torch / "version.py", Path(__file__), *sources]),
    ]
    library = kept(
        ".out", [*facts, os.environ["CUDA_HOME"]], lambda product: build(product, torch, facts)
    )
    ctypes.CDLL(str(torch / "lib/libtorch_cpu.so"))  # with its own C++ library, not the system's
    ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
