import copy
import importlib.util
import io

import pytest
import torch

torch.ops.load_library(importlib.util.find_spec("ours").origin)
ours = torch.ops.ours


def test_sums():
    values = torch.randn(64, device="cuda")
    wanted = values.view(2, 32).sum(1).repeat_interleave(32)
    ours.launch(values, 64, True)
    torch.testing.assert_close(values, wanted)


def test_only_renamed():
    values = torch.arange(64.0).cuda()
    ours.launch(values, 64, False)
    assert values[40] == 32


def test_overrun():
    ours.launch(torch.ones(60, device="cuda"), 64, True)


@pytest.mark.skip
def test_left_out():
    pass


def test_streams():
    values, side = torch.ones(32, device="cuda"), torch.cuda.Stream()
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    with torch.cuda.stream(side):
        assert torch.cuda.current_stream() == side != torch.cuda.default_stream()
        ours.launch(values, 32, True)
    torch.cuda.current_stream().wait_stream(side)
    end.record()
    assert ours.dot(values) == 32**3 and start.elapsed_time(end) >= 0
    with pytest.raises(RuntimeError, match="invalid configuration"):
        ours.launch(values, 2000, True)


def test_generator():
    torch.manual_seed(7)
    state = torch.cuda.get_rng_state()
    first = torch.rand(3, device="cuda")
    assert ours.philox() == [7, 4] and ours.philox() == [7, 12]
    torch.cuda.set_rng_state(state)
    assert torch.equal(torch.rand(3, device="cuda"), first)
    assert not torch.equal(torch.rand(3, device="cuda"), first)


def test_device():
    assert torch.cuda.is_available() and torch.cuda.get_device_capability() == (8, 0)
    before = torch.cuda.memory_allocated()
    t = torch.cuda.FloatTensor(100).fill_(2)
    assert isinstance(t, torch.cuda.FloatTensor) and torch.cuda.memory_allocated() == before + 400
    t[10:20:2].mul_(3)
    assert t.resize_(200)[:100].sum() == 220 and t.cpu().pin_memory().is_pinned()
    saved = io.BytesIO()
    torch.save(copy.deepcopy(t), saved)
    loaded = torch.load(io.BytesIO(saved.getvalue()))
    assert loaded.is_cuda and loaded[:100].sum() == 220
    with pytest.raises(RuntimeError, match="invalid device"):
        torch.ones(1, device="cuda:1")


def test_pytorchs_own_operators():
    def train(device):
        torch.manual_seed(0)
        nn = torch.nn
        layers = nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.Flatten(), nn.LayerNorm(8), nn.Linear(8, 3)
        model, x = nn.Sequential(*layers).to(device), torch.randn(5, 1, 4, 4).to(device)
        optimiser = torch.optim.SGD(model.parameters(), 0.1, 0.9)
        for _ in range(2):
            nn.functional.cross_entropy(model(x), torch.tensor([0, 1, 2, 0, 1], device=device)).backward()
            optimiser.step()
        return model.state_dict(), x[x > 0].half().sort()[0]

    torch.testing.assert_close(train("cuda"), train("cpu"), check_device=False)
