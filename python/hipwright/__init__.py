"""hipwright's kernels for PyTorch: fused optimisers, recurrent networks and Cholesky factors."""

from . import linalg, nn, optim

__all__ = ["linalg", "nn", "optim"]
