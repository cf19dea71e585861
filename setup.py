"""Builds the Python package: the kernels' libraries, by Ninja, beside python/hipwright.

HW_BACKENDS names the GPU back ends to build, such as `cuda:hip`, or none if it is empty. By
default they are those whose toolkit is installed.
"""

import os
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py


def backends() -> list[str]:
    if "HW_BACKENDS" in os.environ:
        return [name for name in os.environ["HW_BACKENDS"].split(":") if name]
    cuda = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"))
    found = {
        "cuda": shutil.which(os.environ.get("NVCC", "nvcc")) or (cuda / "bin/nvcc").exists(),
        "hip": "ROCM_PATH" in os.environ or Path("/opt/rocm").exists() or Path("/dev/kfd").exists(),
    }
    return [name for name, is_there in found.items() if is_there]


class BuildWithLibraries(build_py):
    def run(self) -> None:
        super().run()
        libraries = [f"build/lib/libhw_{name}.so" for name in ("runtime", "kernels", *backends())]
        subprocess.run(["ninja", *libraries], check=True)
        package = Path("python" if self.editable_mode else self.build_lib, "hipwright")
        for stale in package.glob("*.so"):
            stale.unlink()
        for library in libraries:
            shutil.copy(library, package)


class ForOnePlatform(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class ForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    distclass=ForOnePlatform,
    cmdclass={"build_py": BuildWithLibraries, "bdist_wheel": ForAnyPython},
    options={"build": {"build_base": "build/python"}},
)
