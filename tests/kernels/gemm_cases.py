"""Expected values for matrix products, from torch.addmm in float64."""

import itertools

import numpy as np
import torch
from recording import Case


def matrix(case, field, dtype, rows, columns, stride):
    """The whole allocation, and the part of it that is the matrix."""
    stored = torch.tensor(case.tensor(field, rows * stride, dtype)).reshape(rows, stride)
    return stored, stored[:, :columns]


def gemm(name, dtype="fp32", gap=0, m=3, n=5, k=4, alpha=1.5, beta=-0.5, **settings):
    a_shape = (k, m) if settings.get("transpose_a") else (m, k)
    b_shape = (n, k) if settings.get("transpose_b") else (k, n)
    strides = {"lda": a_shape[1] + gap, "ldb": b_shape[1] + 2 * gap, "ldc": n + 3 * gap}
    settings |= strides | {"tolerance": 2e-5 if dtype == "fp32" else 1e-13}
    case = Case(name, "gemm", m=m, n=n, k=k, alpha=alpha, beta=beta, **settings)
    _, a = matrix(case, "a", dtype, *a_shape, case.lda)
    _, b = matrix(case, "b", dtype, *b_shape, case.ldb)
    stored, c = matrix(case, "c", dtype, m, n, case.ldc)
    if beta == 0:
        case.give("c", 0, [np.nan])
    a, b = a.T if case.transpose_a else a, b.T if case.transpose_b else b
    c[:] = torch.addmm(c, a, b, alpha=alpha, beta=beta)
    case.want("c", [stored])
    return case


def cases():
    for no_blas in (0, 1):
        prefix = "gemm/portable" if no_blas else "gemm/default"
        for a, b in itertools.product((0, 1), repeat=2):
            shape = {"m": 35, "n": 41, "k": 67, "transpose_a": a, "transpose_b": b}
            yield gemm(f"{prefix}/{'nt'[a]}{'nt'[b]}", gap=1, no_blas=no_blas, **shape)
        yield gemm(f"{prefix}/fp64", "fp64", gap=2, transpose_b=1, no_blas=no_blas)
        yield gemm(f"{prefix}/overwrites", beta=0, no_blas=no_blas)
    yield gemm("gemm/no-terms", k=0)
    yield gemm("gemm/no-rows", m=0)
