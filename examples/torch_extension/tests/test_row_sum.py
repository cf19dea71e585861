"""With no GPU: hipwright verify . --build "pip install --no-build-isolation ." --run pytest"""

import torch

import row_sum  # isort: skip


def test_sums() -> None:
    matrix = torch.randn(9, 100, device="cuda")
    torch.testing.assert_close(row_sum.row_sum(matrix), matrix.sum(1))


def test_on_another_stream() -> None:
    with torch.cuda.stream(torch.cuda.Stream()):
        assert row_sum.row_sum(torch.ones(3, 70, device="cuda").T).tolist() == [3] * 70
