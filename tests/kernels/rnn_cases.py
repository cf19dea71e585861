"""Expected values for RNNs: torch.nn's modules in float64, and NumPy for the mLSTM."""

import itertools

import numpy as np
import torch
from recording import Case
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

MODES = {"relu": 1, "tanh": 2, "lstm": 3, "gru": 4, "mlstm": 5}
GATES = {"relu": 1, "tanh": 1, "lstm": 4, "gru": 3, "mlstm": 4}


def parameter_shapes(mode, c):
    """The flat vector's parts in order, under PyTorch's names."""
    directions, width = 1 + c.bidirectional, c.projection_size or c.hidden_size
    rows = GATES[mode] * c.hidden_size
    weights, biases = {}, {}
    for layer, direction in itertools.product(range(c.layers), range(directions)):
        suffix = f"_l{layer}" + "_reverse" * direction
        inputs = directions * width if layer else c.input_size
        parts = {"ih": (rows, inputs), "hh": (rows, width)}
        if c.projection_size:
            parts["hr"] = (width, c.hidden_size)
        if mode == "mlstm":
            parts |= {"mx": (width, inputs), "mh": (width, width)}
        weights |= {f"weight_{part}{suffix}": shape for part, shape in parts.items()}
        biases |= {f"bias_{part}{suffix}": (rows,) for part in ("ih", "hh")}
    return weights if c.no_bias else weights | biases


def by_torch(mode, c, parameters, x, h, cell, lengths):
    options = {"bias": not c.no_bias, "bidirectional": bool(c.bidirectional)}
    sizes = c.input_size, c.hidden_size, c.layers
    if mode == "lstm":
        module = torch.nn.LSTM(*sizes, proj_size=c.projection_size, **options)
    elif mode == "gru":
        module = torch.nn.GRU(*sizes, **options)
    else:
        module = torch.nn.RNN(*sizes, nonlinearity=mode, **options)
    module.double().load_state_dict({k: torch.tensor(v) for k, v in parameters.items()})
    # PyTorch takes no empty sequence, whose output is zero and whose state stays as it was.
    y = np.zeros((c.steps, c.batch, (1 + c.bidirectional) * h.shape[2]))
    live = lengths > 0
    if live.any():
        packed = pack_padded_sequence(torch.tensor(x[:, live]), lengths[live], enforce_sorted=False)
        state = torch.tensor(h[:, live]), torch.tensor(cell[:, live])
        with torch.no_grad():
            packed, state = module(packed, state if mode == "lstm" else state[0])
        y[:, live] = pad_packed_sequence(packed, total_length=c.steps)[0].numpy()
        h[:, live] = (state[0] if mode == "lstm" else state).numpy()
        if mode == "lstm":
            cell[:, live] = state[1].numpy()
    return y


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def mlstm_step(w, x, h, cell):
    m = (w["weight_mx"] @ x) * (w["weight_mh"] @ h)
    gates = w["weight_ih"] @ x + w["weight_hh"] @ m + w.get("bias_ih", 0) + w.get("bias_hh", 0)
    i, f, g, o = np.split(gates, 4)
    cell[:] = sigmoid(f) * cell + sigmoid(i) * np.tanh(g)
    out = sigmoid(o) * np.tanh(cell)
    h[:] = w["weight_hr"] @ out if "weight_hr" in w else out
    return h


def by_numpy(mode, c, parameters, x, h, cell, lengths):
    directions = 1 + c.bidirectional
    for layer in range(c.layers):
        y = np.zeros((c.steps, c.batch, directions, h.shape[2]))
        for direction, n in itertools.product(range(directions), range(c.batch)):
            suffix = f"_l{layer}" + "_reverse" * direction
            w = {k.removesuffix(suffix): v for k, v in parameters.items() if k.endswith(suffix)}
            state = layer * directions + direction
            for t in range(lengths[n])[:: -1 if direction else 1]:
                y[t, n, direction] = mlstm_step(w, x[t, n], h[state, n], cell[state, n])
        x = y.reshape(c.steps, c.batch, directions * h.shape[2])
    return x


def rnn(name, mode, dtype="fp32", states=True, lengths=None, loud=1, **settings):
    defaults = {"layers": 1, "input_size": 5, "hidden_size": 7, "steps": 4, "batch": 3}
    c = Case(f"rnn/{mode}/{name}", "rnn", mode=MODES[mode], tolerance=2e-5, **defaults | settings)
    shapes = parameter_shapes(mode, c)
    sizes = [int(np.prod(shape)) for shape in shapes.values()]
    flat = c.tensor("parameters", sum(sizes), dtype, scale=0.5 if c.hidden_size < 30 else 0.125)
    parts = zip(shapes.items(), np.split(flat, np.cumsum(sizes)[:-1]), strict=True)
    parameters = {key: part.reshape(shape) for (key, shape), part in parts}

    x = c.tensor("input", c.steps * c.batch * c.input_size, dtype, scale=loud)
    x = x.reshape(c.steps, c.batch, c.input_size)
    if lengths:
        c.given("lengths", lengths, "int64")
        if x.size < 100:
            x[np.arange(c.steps)[:, None] >= np.array(lengths)] = np.nan
            c.give("input", 0, x.ravel())
    lengths = np.minimum(lengths or [c.steps] * c.batch, c.steps).astype(np.int64)

    rows = c.layers * (1 + c.bidirectional), c.batch
    state = {
        "hidden": np.zeros((*rows, c.projection_size or c.hidden_size)),
        "cell": np.zeros((*rows, c.hidden_size)),
    }
    kept = ["hidden", "cell"][: (1 + ("lstm" in mode)) * states]
    for field in kept:
        state[field].flat = c.tensor(f"initial_{field}", state[field].size, dtype)
        if not c.in_place:
            c.tensor(f"final_{field}", state[field].size, dtype)

    reference = by_numpy if mode == "mlstm" else by_torch
    y = reference(mode, c, parameters, x, state["hidden"], state["cell"], lengths)
    c.tensor("output", y.size, dtype)
    c.want("output", [y])
    for field in kept:
        c.want(f"{'initial' if c.in_place else 'final'}_{field}", [state[field]])
    return c


def cases():
    deep = {"layers": 3, "bidirectional": 1}
    wide = {"input_size": 35, "hidden_size": 83, "steps": 3}
    for mode in MODES:
        yield rnn("plain", mode, states=False)
        yield rnn("no-bias-in-place", mode, no_bias=1, in_place=1, layers=2)
        yield rnn("deep", mode, **deep)
        yield rnn("lengths", mode, lengths=[2, 4, 0, 9], batch=4, layers=2, bidirectional=1)
        yield rnn("wide", mode, batch=13, **wide)
        yield rnn("wide-single", mode, batch=1, **wide | {"hidden_size": 130})
    for mode in ("lstm", "mlstm"):
        yield rnn("projection", mode, projection_size=4, lengths=[4, 1, 3], **deep)
        yield rnn("wide-projection", mode, projection_size=37, batch=10, bidirectional=1, **wide)
    yield rnn("projection-widens", "mlstm", projection_size=40, hidden_size=3)
    yield rnn("saturated", "tanh", loud=2**16)
    yield rnn("saturated", "lstm", loud=2**16)
    yield rnn("fp16", "lstm", "fp16", projection_size=4, **deep)
    yield rnn("bf16", "gru", "bf16", in_place=1, layers=2)
    yield rnn("no-blas", "gru", no_blas=1, batch=20, **wide)
    yield rnn("no-steps", "lstm", steps=0)
    yield rnn("no-sequences", "gru", batch=0)
    # Few units and many sequences, so that the cpu's threads divide the batch.
    busy = {"batch": 67, "lengths": [n % 6 for n in range(67)], "hidden_size": 20, "steps": 5}
    yield rnn("busy", "gru", **busy, **deep)
    yield rnn("busy", "mlstm", projection_size=19, bidirectional=1, **busy)
    # One group of units at any width of vectors, so that two threads divide it too.
    yield rnn("crowded", "lstm", batch=600, input_size=3, hidden_size=4, steps=2)
    # More rows than any back end multiplies at once.
    narrow = {"input_size": 2, "hidden_size": 3, "bidirectional": 1}
    yield rnn("long", "gru", steps=67, batch=127, **narrow)
    yield rnn("long", "mlstm", steps=67, batch=127, **narrow)
    yield rnn("more-units-than-threads", "gru", hidden_size=175, steps=2)
    yield rnn("long-crowd", "mlstm", steps=33, batch=257, **narrow)
    yield rnn("very-wide", "lstm", hidden_size=260, steps=2)
    crowd = {"batch": 257, "lengths": [n % 5 for n in range(257)]} | narrow
    for mode in MODES:
        yield rnn("crowd", mode, **crowd)
    for mode in ("lstm", "mlstm"):
        yield rnn("crowd-projection", mode, projection_size=2, **crowd)
