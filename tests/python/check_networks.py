"""hipwright.nn and hipwright.linalg against PyTorch. test_package.py runs this, with PyTorch."""

import copy
import os

import hipwright
import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence
from torch.utils._pytree import tree_leaves, tree_map

DEVICE = os.environ.get("HW_TEST_DEVICE", "cpu")
KINDS = [
    ("RNN", {"nonlinearity": "relu"}),
    ("RNN", {"bias": False}),
    ("GRU", {}),
    ("LSTM", {}),
    ("LSTM", {"proj_size": 4}),
]


def close(ours, theirs, tolerance=2e-5):
    torch.testing.assert_close(
        ours, theirs, rtol=tolerance, atol=tolerance, check_dtype=False, check_device=False
    )


def results(module, x, hx, form):
    like = next(module.parameters())
    x, hx = tree_map(lambda t: t.detach().to(like).requires_grad_(), (x, hx))
    given = pack_padded_sequence(x, [2, 5, 1], enforce_sorted=False) if form == "packed" else x
    y, state = module(given, hx)
    outputs = [y.data if form == "packed" else y, *tree_leaves(state)]
    loss = sum((output * output.detach().cos()).sum() for output in outputs)
    return outputs, torch.autograd.grad(loss, [x, *tree_leaves(hx), *module.parameters()])


@pytest.mark.parametrize("form", ["plain", "batch_first", "packed", "unbatched"])
@pytest.mark.parametrize(("kind", "options"), KINDS)
def test_gradients_are_pytorchs(kind, options, form):
    options = options | {"bidirectional": True, "batch_first": form == "batch_first"}
    modules = []
    for nn in (hipwright.nn, torch.nn):
        torch.manual_seed(0)
        modules.append(getattr(nn, kind)(6, 7, 2, **options))
    ours, theirs = modules
    assert list(ours.state_dict()) == list(theirs.state_dict())
    batch = () if form == "unbatched" else (3,)
    x = torch.randn(3, 5, 6) if form == "batch_first" else torch.randn(5, *batch, 6)
    hx = torch.randn(4, *batch, options.get("proj_size", 7))
    hx = (hx, torch.randn(4, *batch, 7)) if kind == "LSTM" else hx
    close(results(ours.to(DEVICE), x, hx, form), results(theirs.double(), x, hx, form))


def test_mlstm_gradients_are_its_differences():
    torch.manual_seed(0)
    module = hipwright.nn.MLSTM(2, 3, 2, proj_size=2, bidirectional=True).to(DEVICE).double()
    names = [name for name, _ in module.named_parameters()]

    def run(x, *weights):
        return torch.func.functional_call(module, dict(zip(names, weights, strict=True)), x)[0]

    x = torch.randn(3, 2, 2).to(DEVICE).double().requires_grad_()
    weights = [weight.detach().clone().requires_grad_() for weight in module.parameters()]
    assert torch.autograd.gradcheck(
        run, (x, *weights), eps=1e-2, atol=1e-4, fast_mode=DEVICE != "cpu"
    )


def test_dropout_follows_the_seed_and_the_mode():
    module = hipwright.nn.GRU(4, 50, 3, dropout=0.5)
    x = torch.randn(5, 2, 4)

    def run(seed, device=DEVICE):
        torch.manual_seed(seed)
        return module.to(device)(x.to(device))[0]

    close(run(1), run(1, "cpu"))
    assert not torch.equal(run(1), run(2))
    module.eval()
    assert torch.equal(run(1), run(2))


def test_weights_stay_one_vector_and_need_not():
    module = copy.deepcopy(hipwright.nn.LSTM(3, 4, 2).to(DEVICE).half().float())
    assert len({weight.untyped_storage().data_ptr() for weight in module.parameters()}) == 1
    x = torch.randn(2, 1, 3).to(DEVICE)
    before = module(x)[0]
    module.weight_hh_l1 = torch.nn.Parameter(module.weight_hh_l1.detach().clone())
    assert torch.equal(module(x)[0], before)


def test_all_weights_are_grouped_as_pytorchs():
    def shapes(kind):
        network = kind(3, 5, 2, bidirectional=True, proj_size=4)
        return [[weight.shape for weight in group] for group in network.all_weights]

    assert shapes(hipwright.nn.LSTM) == shapes(torch.nn.LSTM)


def test_a_step_before_backward_is_noticed():
    module = hipwright.nn.GRU(3, 4).to(DEVICE)
    loss = module(torch.randn(2, 1, 3).to(DEVICE))[0].sum()
    loss.backward(retain_graph=True)
    hipwright.optim.FusedSGD(module.parameters(), lr=1).step()
    with pytest.raises(RuntimeError, match="modified"):
        loss.backward()


@pytest.mark.parametrize(
    ("error", "words", "arguments"),
    [
        (TypeError, "input must be a tensor", [[1.0]]),
        (TypeError, "input must be torch.float32, not torch.int64", [torch.ones(2, 1, 3).long()]),
        (ValueError, r"input .*input_size \(3\)", [torch.ones(2, 1, 5)]),
        (ValueError, "input must be on cpu, not on meta", [torch.ones(2, 1, 3, device="meta")]),
        (TypeError, "hx must be a pair", [torch.ones(2, 1, 3), torch.ones(1, 1, 4)]),
        (
            ValueError,
            r"hx\[1\] must have the shape \(1, 1, 4\)",
            [torch.ones(2, 1, 3), (torch.ones(1, 1, 4), torch.ones(1, 4, 1))],
        ),
    ],
)
def test_a_wrong_input_is_named(error, words, arguments):
    with pytest.raises(error, match=words):
        hipwright.nn.LSTM(3, 4)(*arguments)


@pytest.mark.parametrize(
    "wrong", [{"hidden_size": 0}, {"num_layers": 1.5}, {"dropout": 2}, {"proj_size": 1}]
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises((TypeError, ValueError), match=next(iter(wrong))):
        hipwright.nn.GRU(**{"input_size": 3, "hidden_size": 4} | wrong)


@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize("size", [0, 3, 20])
def test_cholesky_is_pytorchs(size, upper):
    b = torch.randn(2, 3, size, size, dtype=torch.float64)

    def run(factor, invert, b):
        b = b.requires_grad_()
        triangle = factor(b @ b.mT + torch.eye(size).to(b), upper=upper)
        inverse = invert(triangle, upper)
        return triangle, inverse, torch.autograd.grad(triangle.sin().sum() + (inverse * b).sum(), b)

    ours = run(hipwright.linalg.cholesky, hipwright.linalg.cholesky_inverse, b.to(DEVICE))
    close(ours, run(torch.linalg.cholesky, torch.cholesky_inverse, b), 1e-10)


def test_cholesky_names_what_is_wrong():
    a = torch.eye(3).repeat(4, 1, 1)
    a[2, 1, 1] = -1
    with pytest.raises(
        torch.linalg.LinAlgError, match="batch entry 2, the leading minor of order 2"
    ):
        hipwright.linalg.cholesky(a.to(DEVICE))
    with pytest.raises(ValueError, match="input must hold square"):
        hipwright.linalg.cholesky(a[:, :2])
