"""Builds a CUDA extension for PyTorch; under ROCm's PyTorch it builds hipwright's port instead."""

import json
import subprocess
from pathlib import Path

import torch
from setuptools import setup
from torch.utils import cpp_extension, hipify


def ported(folder: str, sources: list[str]) -> list[str]:
    """Ports the folder beside its sources, and returns the files to build in their stead."""
    layout = "torch-v1" if hipify.__version__.startswith("1.") else "torch-v2"
    subprocess.run(["hipwright", "translate", folder, "--in-place", "--layout", layout], check=True)
    mapping = json.loads(Path(folder, "hipify_output_dict_dump.txt").read_text())
    ports = [Path(mapping[str(Path(source).resolve())]["hipified_path"]) for source in sources]
    return [str(port.relative_to(Path.cwd())) for port in ports]


sources = ["csrc/binding.cpp", "csrc/row_sum.cu"]
if torch.version.hip:
    sources = ported("csrc", sources)

setup(
    name="row_sum",
    ext_modules=[cpp_extension.CUDAExtension("row_sum", sources)],
    cmdclass={"build_ext": cpp_extension.BuildExtension},
)
