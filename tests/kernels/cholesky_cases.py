"""Expected values for Cholesky factors and inverses, from torch.linalg in float64."""

import itertools

import numpy as np
import torch
from recording import Case, noise, rounded


def definite(n, count, dtype):
    """Exact in the type, and of a few values, so that the case stays short."""
    b = np.round(4 * noise(n, 0, count * n * n, 1 << 20, dtype)).reshape(count, n, n)
    return torch.tensor(np.tril(b, -1) + np.tril(b, -1).transpose(0, 2, 1) + (n + 16) * np.eye(n))


def cholesky(name, dtype="fp32", n=5, batch=3, gap=0, distinct=None, **settings):
    lda, distinct = n + gap, distinct or batch
    strides = {"lda": lda, "stride": n * lda + 2 * gap} if gap else {}
    settings |= strides | {"tolerance": 2e-6 if dtype == "fp32" else 1e-13}
    c = Case(name, "cholesky", n=n, batch=batch, scale_of_results=1 / 64, **settings)
    stride = c.stride or n * n
    given = definite(n, distinct, dtype)
    wanted = torch.linalg.cholesky(given)
    if c.inverts:
        given = torch.tensor(rounded(torch.round(wanted * 8) / 8, dtype))
        wanted = torch.cholesky_inverse(given)
    given = given.masked_fill(torch.ones(n, n).triu(1).bool(), np.nan)

    def stored(matrices):
        memory = torch.full((distinct, stride), 7.0, dtype=torch.float64)
        rows = memory[:, : n * lda].unflatten(1, (n, lda))
        rows[:, :, :n] = matrices.mT if c.upper else matrices
        return memory.ravel().numpy()

    c.given("a", stored(given), dtype, count=batch * stride)
    if distinct < batch:
        c.record("want", "a", [0, 1, *stored(wanted)], 17)
    else:
        c.want("a", [stored(wanted)])
    return c


def cases():
    for inverts, no_blas in itertools.product((0, 1), repeat=2):
        prefix = f"cholesky/{('potrf', 'potri')[inverts]}/{('default', 'portable')[no_blas]}"
        how = {"inverts": inverts, "no_blas": no_blas}
        yield cholesky(f"{prefix}/small", gap=1, **how)
        yield cholesky(f"{prefix}/one-element", n=1, **how)
        yield cholesky(f"{prefix}/upper", n=14, batch=2, gap=2, upper=1, **how)
        yield cholesky(f"{prefix}/doubles", "fp64", n=13, batch=2, **how)
        c = cholesky(f"{prefix}/several-tiles", n=35, batch=1, gap=1, **how)
        c.given("minors", [9], "int32")
        c.want("minors", [[0]])
        yield c
        yield cholesky(f"{prefix}/many", n=3, batch=4099, distinct=3, **how)
    yield cholesky("large/potrf", n=4, batch=2**27 + 5, distinct=3)
    yield cholesky("large/potri", n=4, batch=2**27 + 5, distinct=3, inverts=1)
