"""Times the kernels beside PyTorch, in one process and on the same threads.

Usage: python3 bench/kernels.py [--device cpu|cuda] [--threads N] [--rounds N] [PART]...

The parts are adam, rnn, training and cholesky. It needs the Python package. The sides take turns,
and each figure is the best of its rounds. Results are compared first.
"""

import argparse
import time
from collections.abc import Callable
from itertools import product
from statistics import geometric_mean

import hipwright
import torch
from hipwright._library import launch, tensor_list
from hipwright._structs import hw_adam_args

Work = Callable[[], object]


def best_seconds(device: torch.device, rounds: int, sides: list[Work]) -> list[float]:
    def timed(work: Work, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        if device.type != "cpu":
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    def one_round(work: Work) -> float:
        time.sleep(0.02)  # the other side's threads stop spinning
        return timed(work, max(1, int(0.03 / timed(work, 1))))

    times = [[one_round(work) for work in sides] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def report(name: str, ours: float, theirs: float, note: str = "") -> float:
    print(
        f"{name:46} {ours * 1e3:9.3f} {theirs * 1e3:10.3f} {theirs / ours:6.2f}x {note}", flush=True
    )
    return theirs / ours


def transformer_sizes(width: int, layers: int) -> list[int]:
    matrices = [3 * width * width, width * width, 4 * width * width, 4 * width * width]
    return (matrices + [3 * width, 4 * width] + [width] * 6) * layers


def bench_adam(device: torch.device, rounds: int, sizes: list[int]) -> None:
    theirs = [torch.randn(size, device=device) for size in sizes]
    for param in theirs:
        param.grad = torch.randn_like(param)
    grads, ours = [p.grad for p in theirs], [p.clone() for p in theirs]
    our_m, our_v, m, v = ([torch.zeros_like(p) for p in theirs] for _ in range(4))
    steps = [torch.ones((), device=device) for _ in theirs]
    settings = {"lr": 1e-3, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.01}
    lists = {"grads": grads, "params": ours, "exp_avgs": our_m, "exp_avg_sqs": our_v}
    args = hw_adam_args(step=1, **settings, **{k: tensor_list(t) for k, t in lists.items()})
    sides: list[Work] = [
        lambda: launch("hw_adam", ours[0].device, args),
        # The kernel behind torch.optim.Adam(fused=True), without that class's Python.
        lambda: torch._fused_adam_(
            theirs, grads, m, v, [], steps, amsgrad=False, maximize=False, **settings
        ),
    ]
    for work in sides:
        work()
    torch.testing.assert_close(our_m, m)
    assert max((a - b).abs().mean() for a, b in zip(ours, theirs, strict=True)) < 1e-6

    # Adam reads four lists and writes three. This copy moves as many bytes.
    source = torch.randn(sum(sizes) * 7 // 2, device=device)
    target = torch.empty_like(source)
    taken, by_torch, by_copy = best_seconds(device, rounds, [*sides, lambda: target.copy_(source)])
    note = f"{28 * sum(sizes) / taken / 1e9:.0f} GB/s, {by_copy / taken:.0%} of a copy's"
    report(f"Adam, {len(sizes)} tensors, {sum(sizes) / 1e6:.1f} M", taken, by_torch, note)


def bench_rnn(
    device: torch.device, rounds: int, mode: str, size: int, batch: int, trains: bool
) -> float:
    steps = 100
    ours, theirs = (getattr(nn, mode)(size, size).to(device) for nn in (hipwright.nn, torch.nn))
    ours.load_state_dict(theirs.state_dict())
    x = torch.randn(steps, batch, size, device=device, requires_grad=trains)
    weights = torch.randn_like(x) / (steps * batch) ** 0.5

    def run(module: torch.nn.Module) -> list[torch.Tensor]:
        with torch.set_grad_enabled(trains):
            y = module.train(trains)(x)[0]
        return [y, *torch.autograd.grad(y, [x, *module.parameters()], weights)] if trains else [y]

    torch.testing.assert_close(run(ours), run(theirs), atol=1e-4, rtol=0)
    our_time, their_time = best_seconds(device, rounds, [lambda: run(ours), lambda: run(theirs)])
    name = f"{mode} {'forward and backward' if trains else 'forward'}, size {size}, batch {batch}"
    return report(name, our_time, their_time)


def bench_cholesky(device: torch.device, rounds: int, size: int, batch: int) -> None:
    a = torch.randn(batch, size, size, device=device)
    a = a @ a.mT / size + torch.eye(size, device=device)
    sides: list[Work] = [lambda: hipwright.linalg.cholesky(a), lambda: torch.linalg.cholesky(a)]
    torch.testing.assert_close(sides[0](), sides[1](), atol=1e-4, rtol=0)
    ours, theirs = best_seconds(device, rounds, sides)
    report(f"Cholesky, size {size}, batch {batch}", ours, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("parts", nargs="*", default=["adam", "rnn", "training", "cholesky"])
    options = parser.parse_args()
    device, on_cpu = options.device, options.device.type == "cpu"
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    torch.set_num_threads(options.threads)
    torch.backends.cudnn.allow_tf32 = False  # both sides compute in fp32

    where = f"{options.threads} threads" if on_cpu else torch.cuda.get_device_name()
    print(f"PyTorch {torch.__version__}, {where}, fp32")
    print(f"{'':46} {'ours, ms':>9} {'PyTorch, ms':>10} speed")
    if "adam" in options.parts:
        models = [(128, 4), (512, 12)] if on_cpu else [(512, 12), (1024, 24)]
        for sizes in [
            *(transformer_sizes(*model) for model in models),
            [2**24 if on_cpu else 2**28],
        ]:
            bench_adam(device, options.rounds, sizes)
    for part in {"rnn", "training"}.intersection(options.parts):
        shapes = product(("LSTM", "GRU"), (128, 256, 512, 1024), (1, 64))
        ratios = [bench_rnn(device, options.rounds, *shape, part == "training") for shape in shapes]
        print(f"Geometric mean {geometric_mean(ratios):.2f}x, lowest {min(ratios):.2f}x")
    if "cholesky" in options.parts:
        for size, batch in (8, 16384), (64, 1024), (512, 16), (2048 if on_cpu else 8192, 1):
            bench_cholesky(device, options.rounds, size, batch)


if __name__ == "__main__":
    main()
