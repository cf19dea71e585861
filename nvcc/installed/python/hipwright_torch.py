"""Has PyTorch build extensions as it does for CUDA, with the toolkit root as that CUDA.

ROCm's PyTorch would run its own hipify, and the one for processors would refuse. Only the extension
builder and setup.py see a CUDA build of PyTorch; all other code sees what is installed, or on the
emulator a PyTorch with a device. This module is imported by every Python of a build, so it imports
little until PyTorch is.
"""

from __future__ import annotations

import importlib.machinery
import os
import sys
from collections.abc import Callable, Sequence
from types import FrameType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

BUILDER = "torch.utils.cpp_extension"
CUDA_VERSION = "13.0"
CAPABILITY = (8, 0)
IS_EMULATED = "HIPWRIGHT_PACKAGES" in os.environ


def _sees_cuda(caller: FrameType | None) -> bool:
    name = caller.f_globals.get("__name__", "") if caller else ""
    if name.partition(".")[0] in ("torch", "triton"):
        return bool(name == BUILDER)
    while (
        not IS_EMULATED
        and caller
        and os.path.basename(caller.f_globals.get("__file__") or "") != "setup.py"
    ):
        caller = caller.f_back
    return caller is not None


def _answering(real: Callable[..., object], answer: object) -> Callable[..., object]:
    import functools

    @functools.wraps(real)
    def function(*args: object, **options: object) -> object:
        return answer if _sees_cuda(sys._getframe(1)) else real(*args, **options)

    return function


def _own_module(name: str) -> Any:
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    module = importlib.import_module(f"hipwright_{name}")
    sys.dont_write_bytecode = before
    return module


def _show_cuda(torch: Any) -> None:
    versions = {"cuda": CUDA_VERSION, "hip": None}

    class Version(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            if name in versions and _sees_cuda(sys._getframe(1)):
                return versions[name]
            return super().__getattribute__(name)

    torch.version.__class__ = Version
    if IS_EMULATED:
        _own_module("cuda").add_device(torch)
        return
    answers = {
        "_is_compiled": True,
        "is_available": True,
        "device_count": 1,
        "current_device": 0,
        "get_device_capability": CAPABILITY,
        "get_arch_list": ["sm_{}{}".format(*CAPABILITY)],
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, _answering(getattr(torch.cuda, name), answer))


def _port_headers(include: Path, folder: Path) -> None:
    """Makes in `folder` what ROCm's PyTorch has of other headers, as PyTorch's own build does."""
    import contextlib
    import io
    import shutil

    hipify = importlib.import_module("torch.utils.hipify.hipify_python")
    originals = {}
    for path in (
        path for top in ("ATen", "c10", "THC", "torch") for path in (include / top).rglob("*")
    ):
        place = path.relative_to(include)
        moves = place.parts[0] == "THC" or "cuda" in place.parts[:-1]
        if path.is_file() and (moves or place.parts[0] == "torch"):
            text = path.read_bytes()
            if moves or b"cuda" in text.lower():
                originals[folder / place] = text
                (folder / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / place)
    with contextlib.redirect_stderr(io.StringIO()):
        hipify.hipify(
            str(folder), output_directory=str(folder), show_progress=False, hip_clang_launch=True
        )
    for path, text in originals.items():
        if path.read_bytes() == text:
            path.unlink()
    configured = {
        "c10/hip/impl/hip_cmake_macros.h": "".join(
            f"#define C10_{part}_BUILD_SHARED_LIBS\n" for part in ("HIP", "CUDA")
        ),
        "ATen/hip/HIPConfig.h": "".join(
            f"#define AT_{part}_ENABLED() {int(part == 'ROCM')}\n"
            for part in ("ROCM", "CUDNN", "CUSPARSELT", "HIPSPARSELT", "MAGMA")
        ),
    }
    for name, lines in configured.items():
        (folder / name).write_text("#pragma once\n" + lines)


def _lacking_headers(folders: Sequence[str]) -> list[str]:
    """The folder to add for a PyTorch of another kind. ROCm's is an entry of the cache."""
    import hashlib
    import tempfile
    from pathlib import Path

    if os.environ.get("HIPWRIGHT_DEVICE") == "cuda":
        return [str(Path(__file__).resolve().parents[3] / "emulator/torch/include")]
    found = [Path(folder) for folder in folders if Path(folder, "c10/cuda").is_dir()]
    if not found or any(Path(folder, "c10/hip").is_dir() for folder in folders):
        return []
    torch = sys.modules["torch"]
    key = os.fsencode(f"{found[0]} {torch.__version__} {torch.version.git_version}")
    digest = hashlib.sha256(key + Path(__file__).read_bytes()).hexdigest()[:32]
    entry = Path(os.environ["HIPWRIGHT_ENTRIES"], digest + ".toolkit")
    if not entry.is_dir():
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=entry.parent) as scratch:
            _port_headers(found[0], Path(scratch, "include"))
            try:
                Path(scratch, "include").rename(entry)
            except OSError:
                if not entry.is_dir():
                    raise
    entry.touch()
    return [str(entry)]


def _lead_to_toolkit(builder: Any) -> None:
    builder.CUDA_HOME = os.environ["CUDA_HOME"]
    builder._check_cuda_version = lambda *_: None
    os.environ["TORCH_NO_COMPILER_WRAPPER"] = "1"
    include_paths = builder.include_paths

    def with_all_headers(*args: object, **options: object) -> list[str]:
        folders: list[str] = include_paths(*args, **options)
        device = [*args, options.get("device_type", options.get("cuda"))][0]
        return _lacking_headers(folders) + folders if device in ("cuda", True) else folders

    builder.include_paths = with_all_headers
    build_extensions = builder.BuildExtension.build_extensions

    # setuptools would keep an extension that was built for another device. Ninja still compiles
    # only what has changed.
    def build_anew(self: Any) -> None:
        self.force = True
        build_extensions(self)

    builder.BuildExtension.build_extensions = build_anew


class _Finder:
    """Calls a function on a module as soon as it has been imported."""

    def __init__(self, actions: dict[str, Callable[[ModuleType], None]]) -> None:
        self.actions = actions

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self.actions:
            return None
        if name == "torch._C" and path:
            backend = _own_module("backend")
            backend.load(backend.Path(path[0]))
        others = (finder for finder in sys.meta_path if not isinstance(finder, _Finder))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_act(module: ModuleType) -> None:
                execute(module)
                self.actions[name](module)

            loader.exec_module = execute_and_act
        return spec


def install() -> None:
    actions: dict[str, Callable[[Any], None]] = {"torch": _show_cuda, BUILDER: _lead_to_toolkit}
    if IS_EMULATED:
        actions["torch._C"] = lambda core: _own_module("cuda").add_bases(core)
    sys.meta_path.insert(0, _Finder(actions))
