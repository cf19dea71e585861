"""Times Adam, LSTM and GRU beside PyTorch, in one process and on the same threads.

Usage: python3 bench/kernels.py [--device cpu|cuda] [--threads N] [--rounds N] [adam] [rnn]

The sides take turns, and each figure is the best of its rounds. Results are compared first.
"""

import argparse
import time
from collections.abc import Callable
from ctypes import byref, pointer

import kernel_binding as hw
import torch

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
        return timed(work, max(2, int(0.03 / timed(work, 1))))

    times = [[one_round(work) for work in sides] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def report(name: str, ours: float, theirs: float, note: str = "") -> None:
    print(f"{name:46} {ours * 1e3:9.3f} {theirs * 1e3:10.3f} {theirs / ours:6.2f}x {note}")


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
    args = hw.sized(
        hw.AdamArgs, step=1, **settings, **{k: hw.tensor_list(t) for k, t in lists.items()}
    )
    stream = hw.current_stream(device)
    sides: list[Work] = [
        lambda: hw.call("hw_adam", stream, byref(args)),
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
    hw.call("hw_stream_destroy", stream)


def bench_rnn(device: torch.device, rounds: int, mode: str, size: int, batch: int) -> None:
    steps = 100
    module = getattr(torch.nn, mode)(size, size).to(device).eval()
    parameters = torch.cat([p.flatten() for p in module.parameters()])
    x = torch.randn(steps, batch, size, device=device)
    y, h, c = torch.empty_like(x), torch.empty_like(x[0]), torch.empty_like(x[0])
    rnn = hw.sized(hw.Rnn, mode=hw.RNN_MODES[mode], layers=1, input_size=size, hidden_size=size)
    tensors = {"parameters": parameters, "input": x, "output": y, "final_hidden": h}
    tensors |= {"final_cell": c} if mode == "LSTM" else {}
    described = {name: hw.tensor(t) for name, t in tensors.items()}
    args = hw.sized(hw.RnnArgs, rnn=pointer(rnn), steps=steps, batch=batch, **described)
    stream = hw.current_stream(device)
    sides: list[Work] = [lambda: hw.call("hw_rnn_forward", stream, byref(args)), lambda: module(x)]
    sides[0]()
    torch.testing.assert_close(y, module(x)[0], atol=1e-4, rtol=0)
    ours, theirs = best_seconds(device, rounds, sides)
    report(f"{mode}, size {size}, {steps} steps, batch {batch}", ours, theirs)
    hw.call("hw_stream_destroy", stream)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("parts", nargs="*", default=["adam", "rnn"])
    options = parser.parse_args()
    device, on_cpu = options.device, options.device.type == "cpu"
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    torch.set_num_threads(options.threads)
    torch.backends.cudnn.allow_tf32 = False  # both sides compute in fp32
    hw.call("hw_cpu_set_threads", options.threads)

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
    if "rnn" in options.parts:
        for mode in hw.RNN_MODES:
            for size in (128, 256, 512, 1024):
                for batch in (1, 64):
                    bench_rnn(device, options.rounds, mode, size, batch)


if __name__ == "__main__":
    main()
