"""Rewrites cases/*.txt. It needs PyTorch and NumPy, which running the suite does not."""

from pathlib import Path

import cholesky_cases
import gemm_cases
import multi_tensor_cases
import numpy as np
import rnn_cases
import torch
import training_cases

MODULES = cholesky_cases, gemm_cases, multi_tensor_cases, rnn_cases, training_cases

if __name__ == "__main__":
    for module in MODULES:
        versions = f"PyTorch {torch.__version__} and NumPy {np.__version__}"
        blocks = [f"# Written by generate.py with {versions}.\nversion 1"]
        blocks += ["\n".join(case.lines) for case in module.cases()]
        name = module.__name__.removesuffix("_cases")
        (Path(__file__).parent / "cases" / f"{name}.txt").write_text("\n\n".join(blocks) + "\n")
