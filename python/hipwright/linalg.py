"""Cholesky factors and inverses of batches of matrices, under autograd."""

from typing import Any

import torch

from ._library import DTYPES, check, launch
from ._structs import hw_cholesky_args

__all__ = ["cholesky", "cholesky_inverse"]


def _on_copy(function: str, a: torch.Tensor, upper: bool) -> torch.Tensor:
    result = a.clone(memory_format=torch.contiguous_format)
    sizes = {"n": a.shape[-1], "batch": a.shape[:-2].numel()}
    arguments = hw_cholesky_args(dtype=DTYPES[a.dtype], upper=upper, a=result.data_ptr(), **sizes)
    launch(function, a.device, arguments)
    return result


class _Factor(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a: torch.Tensor, upper: bool) -> torch.Tensor:
        factor = _on_copy("hw_potrf", a, upper)
        ctx.save_for_backward(factor)
        ctx.upper = upper
        return factor

    @staticmethod
    def backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, None]:
        lower, grad = (t.mT if ctx.upper else t for t in (*ctx.saved_tensors, grad))
        inner = (lower.mT @ grad).tril()
        solve = torch.linalg.solve_triangular
        half = solve(lower.mT, (inner + inner.tril(-1).mT) / 2, upper=True)
        return solve(lower, half, upper=False, left=False), None


class _Inverse(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, factor: torch.Tensor, upper: bool) -> torch.Tensor:
        inverse = _on_copy("hw_potri", factor, upper)
        ctx.save_for_backward(factor, inverse)
        ctx.upper = upper
        return inverse

    @staticmethod
    def backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, None]:
        factor, inverse = ctx.saved_tensors
        inner = -inverse @ (grad + grad.mT) @ inverse
        return (factor.triu() @ inner).triu() if ctx.upper else (inner @ factor.tril()).tril(), None


def _check_square(name: str, a: torch.Tensor) -> None:
    check(name, a, [torch.float32, torch.float64])
    if a.dim() < 2 or a.shape[-1] != a.shape[-2]:
        raise ValueError(f"{name} must hold square matrices, but has the shape {tuple(a.shape)}")


def cholesky(input: torch.Tensor, *, upper: bool = False) -> torch.Tensor:
    """As torch.linalg.cholesky, for real matrices."""
    _check_square("input", input)
    return _Factor.apply(input, upper)


def cholesky_inverse(input: torch.Tensor, upper: bool = False) -> torch.Tensor:
    """As torch.cholesky_inverse: the inverse of the matrix whose factor is `input`."""
    _check_square("input", input)
    return _Inverse.apply(input, upper)
