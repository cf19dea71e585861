"""hipwright.optim against PyTorch's optimisers. test_package.py runs this, with PyTorch."""

import copy
import ctypes
import os
import subprocess
from functools import partial
from pathlib import Path

import pytest
import torch
from hipwright import _structs, optim

DEVICE = os.environ.get("HW_TEST_DEVICE", "cpu")
ALL = [optim.FusedAdam, optim.FusedLAMB, optim.FusedSGD, optim.FusedNovoGrad, optim.FusedAdagrad]


def parameters(dtype=torch.float32, device=DEVICE):
    torch.manual_seed(0)
    tensors = torch.randn(70), torch.randn(0), torch.randn(5, 3).T, torch.randn(())
    return [torch.nn.Parameter(t.to(device, dtype)) for t in tensors]


def train(optimiser, steps):
    params = optimiser.param_groups[0]["params"]
    for step in steps:
        torch.manual_seed(step)
        for param in params:
            param.grad = torch.randn(param.shape).to(param)
        assert optimiser.step(lambda: 7) == 7
    return [param.detach().cpu() for param in params]


class ByFormula(torch.optim.Optimizer):
    def __init__(self, params, update, lr, weight_decay):
        super().__init__(params, {})
        self.update, self.lr, self.decay, self.count = update, lr, weight_decay, 0

    @torch.no_grad()
    def step(self, closure):
        self.count += 1
        params = self.param_groups[0]["params"]
        self.norm = torch.cat([p.grad.ravel() for p in params]).norm()
        for p in params:
            p -= self.lr * self.update(self, p, self.state[p])
        return closure()


def lamb(o, p, state):
    g = p.grad / max(o.norm, 1)
    m = state["m"] = 0.9 * state.get("m", 0) + 0.1 * g
    v = state["v"] = 0.999 * state.get("v", 0) + 0.001 * g * g
    u = m / (1 - 0.9**o.count) / ((v / (1 - 0.999**o.count)).sqrt() + 1e-6) + o.decay * p
    return u * p.norm() / u.norm()


def novograd(o, p, state):
    square = p.grad.square().sum()
    v = state["v"] = 0.999 * state.get("v", square) + 0.001 * square
    m = state["m"] = 0.9 * state.get("m", 0) + 0.1 * p.grad
    return m / (1 - 0.9**o.count) / ((v / (1 - 0.999**o.count)).sqrt() + 1e-8) + o.decay * p


NESTEROV, DAMPED = {"momentum": 0.9, "nesterov": True}, {"momentum": 0.5, "dampening": 0.25}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (optim.FusedAdam, torch.optim.AdamW),
        (partial(optim.FusedAdam, adam_w_mode=False), torch.optim.Adam),
        (partial(optim.FusedAdam, capturable=True, master_weights=True), torch.optim.AdamW),
        (partial(optim.FusedSGD, **NESTEROV), partial(torch.optim.SGD, **NESTEROV)),
        (partial(optim.FusedSGD, **DAMPED), partial(torch.optim.SGD, **DAMPED)),
        (optim.FusedAdagrad, torch.optim.Adagrad),
        (optim.FusedLAMB, partial(ByFormula, update=lamb)),
        (optim.FusedNovoGrad, partial(ByFormula, update=novograd)),
    ],
)
def test_steps(ours, theirs):
    settings = {"lr": 0.05, "weight_decay": 0.1}
    found = train(ours(parameters(), **settings), range(5))
    wanted = train(theirs(parameters(torch.float64, "cpu"), **settings), range(5))
    torch.testing.assert_close(found, [t.float() for t in wanted])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize(
    "kind", [*ALL, partial(optim.FusedAdam, capturable=True, master_weights=True)]
)
def test_a_resumed_run_is_the_same(kind, dtype):
    first = kind(parameters(dtype), lr=0.01)
    params = [torch.nn.Parameter(t.to(DEVICE, copy=True)) for t in train(first, range(3))]
    resumed = kind(params, lr=1)
    resumed.load_state_dict(copy.deepcopy(first.state_dict()))
    copied = copy.deepcopy(first)
    wanted = train(first, range(3, 6))
    for other in (resumed, copied):
        torch.testing.assert_close(
            train(other, range(3, 6)), wanted, rtol=0, atol=0, equal_nan=True
        )


@pytest.mark.parametrize(
    ("kind", "state", "counts"),
    zip(
        ALL,
        ["exp_avg exp_avg_sq", "exp_avg exp_avg_sq", "momentum_buffer", "exp_avg", "sum"],
        [2, 2, None, 2, None],
        strict=True,
    ),
)
def test_the_state_has_apexs_names(kind, state, counts):
    optimiser = kind(parameters(), lr=0.1)
    train(optimiser, range(2))
    saved = optimiser.state_dict()
    assert list(saved["state"][0]) == state.split()
    assert saved["param_groups"][0].get("step") == counts
    if kind is optim.FusedNovoGrad:
        assert [len(norms) for norms in saved["param_groups"][0]["exp_avg_sq"]] == [0, 4]


@pytest.mark.parametrize("capturable", [False, True])
def test_a_scaler_unscales_and_skips(capturable):
    param = torch.nn.Parameter(torch.zeros(3, device=DEVICE))
    optimiser = optim.FusedAdam([param], lr=1, eps=1, capturable=capturable)
    scaler = torch.amp.GradScaler(DEVICE)
    for slope in (float("inf"), 3):
        optimiser.zero_grad()
        scaler.scale((param * slope).sum()).backward()
        scaler.step(optimiser)
        scaler.update()
    torch.testing.assert_close(param.detach().cpu(), torch.full([3], -0.75))


@pytest.mark.parametrize("kind", ALL)
def test_a_wrong_parameter_is_named_before_any_changes(kind):
    good, wrong = torch.zeros(2, requires_grad=True), torch.zeros(2).double().requires_grad_()
    good.grad, wrong.grad = torch.ones_like(good), torch.ones_like(wrong)
    with pytest.raises(TypeError, match=r"param_groups\[1\]\['params'\]\[0\] must be"):
        kind([{"params": [good]}, {"params": [wrong]}], lr=1).step()
    assert not good.any()
    good.grad = good.grad.to_sparse()
    with pytest.raises(TypeError, match="grad must be dense"):
        kind([good], lr=1).step()
    with pytest.raises(ValueError, match="lr must not be negative"):
        kind([good], lr=-1)
    with pytest.raises(TypeError, match="weight_decay must be a number, not NoneType"):
        kind([good], lr=1, weight_decay=None)
    with pytest.raises(TypeError, match="betas must be two numbers"):
        optim.FusedAdam([good], betas=0.9)


def test_the_structs_are_those_of_the_headers():
    lines = ['#include "kernels/multi_tensor.h"', '#include "kernels/rnn.h"']
    for name, struct in vars(_structs).items():
        if name.startswith("hw_"):
            lines.append(f"_Static_assert(sizeof({name}) == {ctypes.sizeof(struct)});")
            for member, _ in struct._fields_:
                offset = getattr(struct, member).offset
                lines.append(f"_Static_assert(offsetof({name}, {member}) == {offset});")
    assert len(lines) > 100
    command = ["cc", "-fsyntax-only", f"-I{Path(__file__).parents[2]}", "-xc", "-"]
    subprocess.run(command, input="\n".join(lines), text=True, check=True)
