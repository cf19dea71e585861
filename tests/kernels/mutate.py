"""Breaks each kernel on purpose, in a copy of the tree, and checks that the suite notices.

Usage: python3 tests/kernels/mutate.py [-j JOBS] DEVICE...    (devices as for tests/kernels/run)
Run the suite on those devices first, so that there is a build to copy.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# name, text, replacement; by file
SHARED = {
    "kernels/multi_tensor/rules.h": [
        ("scale", "return hw_not_finite(x[0]);", "return hw_not_finite(x[1]) & (x[0] > 0);"),
        ("axpby", "r->a * x[0] + r->b * x[1]", "r->b * x[0] + r->a * x[1]"),
        ("sgd", "grad + r->momentum * x[2] :", "grad + x[2] :"),
        ("adam", "x[4] = x[1] -= r->lr * update;", "x[4] = x[1], x[1] -= r->lr * update;"),
        ("moments", "sqrtf(x[3] * r->unbias2) + r->eps", "sqrtf(x[3] * r->unbias2 + r->eps)"),
        ("adagrad", "x[2] += grad * grad;", "x[2] += x[0] * x[0];"),
        ("novograd", "r->norms[tensor] * r->unbias_norm", "r->norms[!!tensor] * r->unbias_norm"),
        ("lamb-direction", "*r->grad_norm > r->max_grad_norm", "*r->grad_norm > 0"),
        ("lamb-step", "r->param_norms[tensor] != 0 && ", ""),
        ("norm", "maximum ? fabsf(x) : x * x", "maximum ? x : x * x"),
    ],
    "kernels/rnn/backward.c": [
        ("directions-add", "p->input_weights, p->reverse)", "p->input_weights, false)"),
        ("dropout-grad", "layer ? call_drop", "layer > 9 ? call_drop"),
        ("gru-bias-grad", "w->ones, g->hidden_gates", "w->ones, g->input_gates"),
        ("mlstm-weight-grad", "t->tape.factors ?: t->tape.states", "t->tape.states"),
    ],
    "runtime_shim/cholesky_rows.h": [
        ("potrf-clear", "AT(j, i) = 0;", ""),
        ("potrf-minor", "(int32_t)(j + 1)", "(int32_t)(j + 2)"),
        ("potri", "-sum / AT(j, j)", "-sum / AT(i, i)"),
    ],
    "runtime_shim/cholesky.c": [("potrf-message", "if (minors[i])", "if (minors[0])")],
}
CPU = {
    "kernels/multi_tensor/cpu.c": [
        ("cpu-harness", "first_chunk <= index", "first_chunk < index"),
        ("cpu-skip", "!q->skip_on_overflow || !*q->overflow", "true"),
        ("cpu-64-bit", "const int64_t start = (index", "const int32_t start = (index"),
    ],
    "kernels/multi_tensor/cpu_simd.c": [
        ("cpu-bf16", "0x7fff + (bits >> 16 & 1)", "0x8000"),
        ("cpu-fp16", "_MM_FROUND_TO_NEAREST_INT", "_MM_FROUND_TO_ZERO"),
        ("cpu-fold", "half = TILE / 2; half > 0", "half = TILE / 4; half > 0"),
    ],
    "kernels/rnn/forward_simd.c": [
        ("cpu-relu", "x[0] + h[0] < splat(0)", "x[0] < splat(0)"),
        ("cpu-tanh", "tanh_vec(x[0] + h[0]);", "tanh_vec(x[0]) + h[0];"),
        ("cpu-gru", "x[2] + gates[0] * h[2]", "x[2] + h[2]"),
        ("cpu-lstm", "if (is_live(w, row))\n", "if (true)\n"),
        ("cpu-mlstm", "has_factors ? plan->factors : old_state(w)", "old_state(w)"),
        ("cpu-projection", "&plan->projection, group, 0", "&plan->projection, 0, 0"),
        ("cpu-batch-parts", "(range){top + w->own", "(range){top + 1 + w->own"),
        ("cpu-reverse", "p->reverse ? p->steps - w->steps_done - steps :", ""),
    ],
    "kernels/rnn/unwind_simd.c": [
        ("cpu-gru-grad", "grads[3] = grads[2] * g[0];", "grads[3] = grads[2];"),
        ("cpu-lstm-grad", "return cell * g[1];", "return cell;"),
        ("cpu-mlstm-grad", "load_group(plan->tape.input_", "load_group(plan->tape.hidden_"),
        ("cpu-unwind-reverse", "p->reverse ? i : ", ""),
    ],
    "kernels/rnn/strips.h": [("cpu-strips", "if (row + 2 <= rows)", "if (row + 3 <= rows)")],
    "runtime_shim/cpu/gemm.c": [("cpu-gemm", "(g->beta == 0 ? 0 :", "(g->beta == 7 ? 0 :")],
}
GPU = {
    "kernels/multi_tensor/apply.cuh": [
        ("gpu-search", "first_chunk[middle] <= index", "first_chunk[middle] < index"),
        ("gpu-batches", "batch.first_tensor = tensor + 1;", "batch.first_tensor = tensor;"),
        ("gpu-tail", "i = quads * 4 + threadIdx.x", "i = quads * 4 + 1 + threadIdx.x"),
        ("gpu-skip", "return seen != 0;", "return seen < 0;"),
        ("gpu-bf16", "0x7fff + (bits >> 16 & 1)", "0x8000"),
        ("gpu-fp16", "__float2half_rn(x)", "__float2half_rn(x * 0.9999f)"),
    ],
    "kernels/multi_tensor/gpu.cu": [
        ("gpu-fold-chunk", "x[0] * scale", "x[0] + 0 * scale"),
        ("gpu-fold-block", "half = chunk_threads / 2", "half = chunk_threads / 4"),
        ("gpu-fold-tensors", "batch.first_tensor + blockIdx.x", "blockIdx.x"),
        ("gpu-fold-total", "by_tensor, 0, tensors)", "by_tensor, 1, tensors)"),
    ],
    "kernels/rnn/cell.h": [
        ("gpu-relu", "x[0] + h[0] < 0 ? 0", "x[0] < 0 ? 0"),
        ("gpu-tanh", "tanhf(x[0] + h[0]);", "tanhf(x[0]) + h[0];"),
        ("gpu-gru", "x[2] + gates[0] * h[2]", "x[2] + h[2]"),
        ("gpu-gru-grad", "grads[3] = grads[2] * g[0];", "grads[3] = grads[2];"),
        ("gpu-lstm-grad", "return cell * g[1];", "return cell;"),
    ],
    "kernels/rnn/pass.h": [
        ("gpu-lstm", "if (p->c && at.live)", "if (p->c)"),
        ("gpu-mlstm", "return x * from_hidden;", "return x + from_hidden;"),
        ("gpu-emit", "+ column] = at.live ? value : 0", "+ column] = value"),
        ("gpu-mask", ">> 40 >=", ">> 41 >="),
    ],
    "kernels/rnn/persistent.cuh": [
        ("gpu-held", "fmaf(w.w, v.w,", "fmaf(w.z, v.w,"),
        ("gpu-quarters", "(terms + 3) / 4", "terms / 4"),
        ("gpu-unwind", "state += sum;", "state = sum;"),
    ],
    "kernels/rnn/gpu.cu": [("gpu-step", "i % width", "i % width / 2")],
    "runtime_shim/gpu/cholesky.cu": [("gpu-phases", "parts == 1 ? phases : 1", "phases")],
    "runtime_shim/gpu/solver.cu": [("gpu-solver", "if (!c.upper)", "if (c.upper)")],
    "runtime_shim/gpu/gemm.cu": [("gpu-gemm", "a[y][k] * b[k][x]", "a[y][k] * b[x][k]")],
}


def mutations(device):
    files = SHARED | (CPU if device == "cpu" else GPU)
    return [(file, *row) for file, rows in files.items() for row in rows]


def copy_tree(copy):
    """With its times, so that only what a mutation touches is built again."""
    left_out = shutil.ignore_patterns(".*", "venv", "torch", "cache", "asan", "tsan")
    shutil.copytree(ROOT, copy, ignore=left_out, dirs_exist_ok=True)
    for name in ("build/.ninja_log", "build/.ninja_deps"):
        shutil.copy2(ROOT / name, copy / name)


def outcome(device, file, name, text, replacement):
    """Whether the suite caught the mutation, and how."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        copy_tree(copy)
        source = (copy / file).read_text()
        assert source.count(text) == 1, f"{name}: its text is not in {file} exactly once"
        (copy / file).write_text(source.replace(text, replacement))
        targets = ["build/bin/kernel-suite", "build/lib/libhw_example.so"]
        subprocess.run(["ninja", *targets], cwd=copy, check=True, capture_output=True)
        large = ["--only", "large/scale"] if "64-bit" in name else ["--no-large", "not needed"]
        command = ["tests/kernels/run", device, "--", *large]
        # In their own order, blocks that race often compute the right thing.
        settings = os.environ | {"HW_NUM_THREADS": "3", "HIPWRIGHT_SEED": "1"}
        result = subprocess.run(command, cwd=copy, env=settings, capture_output=True, text=True)
    failed = re.findall(r"^FAIL (\S+):", result.stdout, re.MULTILINE)
    if failed:
        return True, f"{len(failed)} failed, first {failed[0]}"
    crashed = "Segmentation fault" in result.stderr
    return crashed, "the suite crashed" if crashed else (result.stdout + result.stderr)[-500:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-j", type=int, default=os.cpu_count())
    parser.add_argument("devices", nargs="+")
    options = parser.parse_args()
    trials = [(device, *row) for device in options.devices for row in mutations(device)]
    missed = 0
    with ThreadPoolExecutor(options.j) as pool:
        results = pool.map(lambda trial: outcome(*trial), trials)
        for trial, (caught, how) in zip(trials, results, strict=True):
            print(f"{trial[0]} {trial[2]}: {'caught' if caught else 'MISSED'}: {how}", flush=True)
            missed += not caught
    print(f"{len(trials) - missed} of {len(trials)} caught")
    return missed > 0


if __name__ == "__main__":
    sys.exit(main())
