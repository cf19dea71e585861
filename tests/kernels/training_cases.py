"""Expected gradients of RNNs: autograd of torch.nn's modules in float64, one layer at a time so
that our dropout mask can stand between them, and finite differences for the mLSTM."""

import numpy as np
import torch
from recording import Case
from rnn_cases import MODES, parameter_shapes
from torch.func import functional_call
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def split_mix(seed, indices):
    z = np.uint64(seed) + (np.asarray(indices, np.uint64) + np.uint64(1)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


def dropped(c, layer, x):
    draws = split_mix(split_mix(c.seed, [layer])[0], np.arange(x.numel())) >> np.uint64(40)
    kept = torch.tensor(draws >= round(c.dropout * 2**24)).view(x.shape)
    return x * kept / (1 - c.dropout) if c.dropout < 1 else x * 0


def torch_layer(mode, c, weights, x, h, cell, lengths):
    options = {"bias": not c.no_bias, "bidirectional": bool(c.bidirectional)}
    options |= {"lstm": {"proj_size": c.projection_size}, "gru": {}}.get(
        mode, {"nonlinearity": mode}
    )
    kind = {"lstm": torch.nn.LSTM, "gru": torch.nn.GRU}.get(mode, torch.nn.RNN)
    module = kind(x.shape[2], c.hidden_size, **options).double()
    packed = pack_padded_sequence(x, lengths.clamp(min=1), enforce_sorted=False)
    packed, state = functional_call(module, weights, (packed, (h, cell) if mode == "lstm" else h))
    y = pad_packed_sequence(packed, total_length=c.steps)[0]
    new_h, new_cell = state if mode == "lstm" else (state, cell)
    # PyTorch takes no empty sequence, whose output is zero and whose state stays as it was.
    live = (lengths > 0)[:, None]
    return y * live, torch.where(live, new_h, h), torch.where(live, new_cell, cell)


def mlstm_layer(mode, c, weights, x, hs, cells, lengths):
    results = []
    for direction, (h, cell) in enumerate(zip(hs, cells, strict=True)):
        suffix = "_l0" + "_reverse" * direction
        w = {k.removesuffix(suffix): v for k, v in weights.items() if k.endswith(suffix)}
        y = [None] * c.steps
        for t in range(c.steps)[:: -1 if direction else 1]:
            m = (x[t] @ w["weight_mx"].T) * (h @ w["weight_mh"].T)
            gates = x[t] @ w["weight_ih"].T + m @ w["weight_hh"].T
            i, f, g, o = (gates + w.get("bias_ih", 0) + w.get("bias_hh", 0)).chunk(4, 1)
            new_cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
            out = o.sigmoid() * new_cell.tanh()
            out = out @ w["weight_hr"].T if "weight_hr" in w else out
            live = (t < lengths)[:, None]
            y[t], h, cell = out * live, torch.where(live, out, h), torch.where(live, new_cell, cell)
        results.append((torch.stack(y), h, cell))
    y, h, cell = zip(*results, strict=True)
    return torch.cat(y, 2), torch.stack(h), torch.stack(cell)


def network(mode, c, lengths, flat, x, h, cell):
    if not x.numel():
        return x.new_zeros(0), h, cell
    shapes = parameter_shapes(mode, c)
    parts = flat.split([int(np.prod(shape)) for shape in shapes.values()])
    named = {
        key: part.view(shape) for (key, shape), part in zip(shapes.items(), parts, strict=True)
    }
    run, states = mlstm_layer if mode == "mlstm" else torch_layer, []
    for layer, state in enumerate(zip(h.chunk(c.layers), cell.chunk(c.layers), strict=True)):
        own = {k.replace(f"_l{layer}", "_l0"): v for k, v in named.items() if f"_l{layer}" in k}
        x, *state = run(mode, c, own, dropped(c, layer, x) if layer else x, *state, lengths)
        states.append(state)
    return x, *map(torch.cat, zip(*states, strict=True))


def by_differences(loss, inputs, which, indices):
    step, values, found = 1e-5, inputs[which].view(-1), []
    for i in indices:
        middle = values[i].item()
        values[i] = middle + step
        above = loss()
        values[i] = middle - step
        found.append((above - loss()).item() / (2 * step))
        values[i] = middle
    return found


def train(name, mode, dtype="fp32", lengths=None, without=(), **settings):
    defaults = {"layers": 1, "input_size": 5, "hidden_size": 7, "steps": 4, "batch": 3}
    settings = defaults | settings
    scale = max(1, settings["steps"] * settings["batch"]) ** 0.5 / 8
    c = Case(
        f"training/{mode}/{name}",
        "rnn",
        mode=MODES[mode],
        tolerance=2e-5,
        trains=1,
        scale_of_results=scale,
        **settings,
    )
    rows, width = c.layers * (1 + c.bidirectional), c.projection_size or c.hidden_size
    count = sum(int(np.prod(shape)) for shape in parameter_shapes(mode, c).values())
    states = {"hidden": (rows, c.batch, width), "cell": (rows, c.batch, c.hidden_size)}
    without = {*without} | {
        f"{end}_cell{grad}"
        for end in ("initial", "final")
        for grad in ("", "_grad")
        if "lstm" not in mode
    }

    def tensor(field, shape, **options):
        if field in without:
            return torch.zeros(shape, dtype=torch.float64)
        return torch.tensor(c.tensor(field, int(np.prod(shape)), dtype, **options)).view(shape)

    inputs = {
        "parameters": tensor("parameters", [count], scale=0.5 if c.hidden_size < 30 else 0.125),
        "input": tensor("input", (c.steps, c.batch, c.input_size)),
    } | {f"initial_{field}": tensor(f"initial_{field}", shape) for field, shape in states.items()}
    outputs = {"output": (c.steps, c.batch, (1 + c.bidirectional) * width)}
    outputs |= {f"final_{field}": shape for field, shape in states.items()}
    weights = [tensor(f"{field}_grad", shape) for field, shape in outputs.items()]
    if lengths:
        c.given("lengths", lengths, "int64")
        past = (torch.arange(c.steps)[:, None] >= torch.tensor(lengths))[..., None]
        if inputs["input"].numel() < 100:
            c.give("input", 0, inputs["input"].masked_fill(past, np.nan).ravel())
            c.give("output_grad", 0, weights[0].masked_fill(past, np.nan).ravel())
    lengths = torch.tensor(lengths or [c.steps] * c.batch).clamp(max=c.steps)
    values = [value.requires_grad_() for value in inputs.values()]

    def loss():
        pairs = zip(network(mode, c, lengths, *values), weights, strict=True)
        return sum((result.ravel() * weight.ravel()).sum() for result, weight in pairs)

    tensor("output", outputs["output"])
    results = [result.detach() for result in network(mode, c, lengths, *values)]
    c.want("output", results[:1])
    for field, final in zip(("initial_hidden", "initial_cell"), results[1:], strict=True):
        if c.in_place and field not in without:
            c.want(field, [final])
    grads = torch.autograd.grad(loss(), values, materialize_grads=True)
    for which, (field, grad) in enumerate(zip(inputs, grads, strict=True)):
        field = f"{field.replace('initial', 'final') if c.in_place else field}_grad"
        if field in without:
            continue
        if mode == "mlstm":
            sample = range(0, grad.numel(), grad.numel() // 40 + 1)
            with torch.no_grad():
                found = by_differences(loss, values, which, sample)
            np.testing.assert_allclose(grad.ravel()[sample], found, rtol=1e-6, atol=1e-7)
        if not field.startswith("final"):
            tensor(field, grad.shape)
        c.want(field, [grad])
    return c


def cases():
    deep = {"layers": 3, "bidirectional": 1}
    ragged = {"lengths": [2, 4, 0, 9], "batch": 4}
    stateless = [
        f"{end}_{state}{grad}"
        for end in ("initial", "final")
        for state in ("hidden", "cell")
        for grad in ("", "_grad")
    ]
    for mode in MODES:
        yield train("plain", mode, without=stateless, twice=1)
        yield train("no-bias-in-place", mode, no_bias=1, in_place=1, layers=2)
        yield train("deep-dropout-lengths", mode, dropout=0.3, seed=2**40 + 5, **ragged, **deep)
        yield train("wide", mode, batch=13, input_size=35, hidden_size=83, steps=3)
        yield train("too-wide-to-persist", mode, hidden_size=130, bidirectional=1, **ragged)
    for mode in ("lstm", "mlstm"):
        yield train("projection", mode, projection_size=4, **ragged, **deep)
        yield train("wide-projection", mode, projection_size=37, batch=10, hidden_size=83)
        yield train("too-wide-projection", mode, projection_size=19, hidden_size=131, **ragged)
    yield train("projection-widens", "mlstm", projection_size=40, hidden_size=3)
    for mode in ("lstm", "gru"):
        yield train("widest-to-persist", mode, hidden_size=128, batch=1)
    yield train("all-dropped", "tanh", layers=2, dropout=1)
    yield train("only-final-state", "lstm", without=["output_grad", "input_grad"])
    yield train("frozen", "gru", layers=2, without=["parameters_grad"])
    yield train("fp16", "lstm", "fp16", projection_size=4, **deep)
    yield train("bf16", "gru", "bf16", layers=2)
    yield train("no-blas", "gru", no_blas=1, layers=2)
    yield train("no-steps", "lstm", steps=0)
    yield train("no-sequences", "gru", batch=0)
    # Few units and many sequences, so that the cpu's threads divide the batch.
    busy = {"batch": 67, "lengths": [n % 6 for n in range(67)], "hidden_size": 20, "steps": 5}
    yield train("busy", "gru", dropout=0.5, seed=1, **busy, **deep)
    yield train("busy", "mlstm", projection_size=19, bidirectional=1, **busy)
    yield train("crowded", "lstm", batch=600, input_size=3, hidden_size=4, steps=2)
    yield train("many-inputs", "tanh", input_size=1100, hidden_size=31, batch=9)
