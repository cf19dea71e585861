"""Expected values for the multi-tensor operations.

They come from PyTorch, in float64, wherever it has the operation. NovoGrad, LAMB and three
variants that it lacks are written out in NumPy from their definitions.
"""

import itertools

import numpy as np
import torch
from recording import PERIOD, TORCH_TYPES, Case, rounded

TYPES = ["fp32", "fp16", "bf16"]
SMALL = {"counts": [37, 0, 5], "chunk_size": 16}
SHAPES = {
    "default-chunks": {"counts": [70001, 3]},
    "unaligned": {"counts": [9, 1030, 7, 2051], "misaligned": True, "chunk_size": 1500},
    "odd-chunks": {"counts": [300, 7, 8], "chunk_size": 7},
    "empty-ends": {"counts": [0, 0, 20, 0]},
    "all-empty": {"counts": [0, 0]},
    "no-tensors": {"counts": []},
    "many": {"counts": [3, 0, 18, 1, 0], "repeats": 61, "chunk_size": 16},
}
LARGE = {"counts": [5, 2**31 + 2**27 + 3, 6]}


def tensors(arrays):
    return [torch.tensor(array) for array in arrays]


def spoil(case, field, arrays, value):
    """Puts a non-finite value late in the first tensor."""
    arrays[0][-2] = value
    case.give(field, 0, arrays[0])


def any_not_finite(arrays):
    return any(not torch.isfinite(t).all() for t in tensors(arrays))


def scale(name, source="fp32", target="fp32", bad=None, flag=0, **shape):
    case = Case(name, "scale", scale=0.3, **shape)
    x = case.list("in", source)
    if bad is not None:
        spoil(case, "in", x, bad)
    if not case.in_place:
        case.list("out", target)
    case.want("in" if case.in_place else "out", [t * case.scale for t in tensors(x)])
    case.flag(flag, flag or any_not_finite(x))
    return case


def conversion(source, target):
    """Ties, subnormals and overflow, bit for bit. A finite input that overflows sets no flag."""
    ties = [1 + k * 2.0**-bits for bits in (8, 11) for k in (1, 3, 1.0001, 0.9999)]
    edges = [65504, 65519, 65520, 3.4e38, 2**-14, 2**-24, 2**-25, 1.5 * 2**-24, 0]
    values = rounded([sign * v for v in ties + edges for sign in (1, -1)], source)
    values = values[np.isfinite(values)]
    case = Case(f"scale/rounding/{source}-{target}", "scale", scale=1, tolerance=0)
    x = torch.tensor(case.given("in", values, source), dtype=torch.float32)
    case.tensor("out", len(values), target)
    case.want("out", [x.to(TORCH_TYPES[target]).double()])
    case.flag(0, 0)
    return case


def axpby(name, types=("fp32",) * 3, bad=None, **settings):
    case = Case(name, "axpby", a=1.7, b=-0.6, **settings)
    inputs = {"x": case.list("x", types[0]), "y": case.list("y", types[1])}
    if bad:
        spoil(case, bad, inputs[bad], np.inf)
    case.list("out", types[2])
    pairs = zip(tensors(inputs["x"]), tensors(inputs["y"]), strict=True)
    case.want("out", [torch.add(case.a * x, y, alpha=case.b) for x, y in pairs])
    checked = ["xy", "x", "y"][case.check]
    case.flag(0, any(any_not_finite(inputs[field]) for field in checked))
    return case


def whole_norm(values, count):
    """The norm of `count` elements, of which `values` may be just the first period."""
    if len(values) == count:
        return torch.linalg.vector_norm(values)
    times = torch.full((PERIOD,), count // PERIOD) + (torch.arange(PERIOD) < count % PERIOD)
    return torch.linalg.vector_norm(values * times.double().sqrt())


def l2norm(name, dtype="fp32", unscale=False, wanted=("total", "per_tensor"), bad=None, **shape):
    case = Case(name, "l2norm", **shape)
    x = case.list("x", dtype)
    if bad is not None:
        spoil(case, "x", x, bad)
    factor = case.scalar("inv_scale", 0.37) if unscale else 1
    norms = [whole_norm(t * factor, n) for t, n in zip(tensors(x), case.counts, strict=True)]
    norms = torch.tensor(norms, dtype=torch.float64)
    if "total" in wanted:
        case.tensor("total", 1)
        case.want("total", [torch.linalg.vector_norm(norms.repeat(case.repeats))])
    if "per_tensor" in wanted:
        case.tensor("per_tensor", len(x) * case.repeats)
        case.want("per_tensor", [norms])
    case.flag(0, any_not_finite(x))
    return case


def torch_step(optimiser, grads, params, states, step=None, **options):
    """One step of a torch.optim class. Returns the new params, and the new states by name."""
    if not params:
        return [], {key: [] for key in states}
    params = tensors(params)
    instance = optimiser(params, **options)
    for i, (param, grad) in enumerate(zip(params, tensors(grads), strict=True)):
        param.grad = grad
        instance.state[param] = {k: torch.tensor(v[i]) for k, v in states.items() if v is not None}
        if step:
            instance.state[param]["step"] = torch.tensor(step - 1.0, dtype=torch.float64)
    instance.step()
    return params, {key: [instance.state[param][key] for param in params] for key in states}


def sgd(name, grad_type="fp32", dtype="fp32", copy=None, flag=0, **settings):
    case = Case(name, "sgd", **{"lr": 0.3, "momentum": 0.9, "weight_decay": 0.1} | settings)
    grads = [g * (case.grad_scale or 1) for g in case.list("grads", grad_type)]
    params = case.list("params", dtype)
    states = {"momentum_buffer": case.list("momenta", dtype)} if case.momentum else {}
    if case.first_run:
        spoil(case, "momenta", states["momentum_buffer"], np.nan)
        states["momentum_buffer"] = None
    if copy:
        case.list("copies", copy)
    case.flag(flag)
    if flag:
        return case
    late = case.weight_decay if case.decay_after_momentum else 0
    options = {key: getattr(case, key) for key in ("lr", "momentum", "dampening", "nesterov")}
    new, states = torch_step(
        torch.optim.SGD, grads, params, states, weight_decay=case.weight_decay - late, **options
    )
    new = [p.numpy() - case.lr * late * old for p, old in zip(new, params, strict=True)]
    for field in ["params"] + ["copies"] * bool(copy):
        case.want(field, new)
    case.want("momenta", states.get("momentum_buffer", []))
    return case


class Moments:
    """The inputs that Adam and LAMB share."""

    def __init__(self, name, operation, dtype, state_type, masters, unscale, settings):
        defaults = {"lr": 0.3, "step": 3, "beta1": 0.9, "beta2": 0.999, "eps": 1e-3}
        settings = defaults | {"weight_decay": 0.1} | settings
        self.lr, self.step = settings["lr"], settings["step"]
        if settings.get("capturable"):
            del settings["lr"], settings["step"]
        self.case = case = Case(name, operation, **settings)
        if case.capturable:
            self.lr = case.scalar("device_lr", self.lr)
            case.scalar("device_step", self.step, "int32")
        factor = case.scalar("inv_scale", 0.37) if unscale else 1
        self.grads = [g * factor for g in case.list("grads", dtype)]
        self.params = case.list("params", dtype)
        if masters:
            self.params = case.list("masters")
        self.outputs = ["params"] + ["masters"] * masters
        self.m = case.list("exp_avgs", state_type, scale=0.25)
        self.v = case.list("exp_avg_sqs", state_type, scale=2**-6, positive=True)

    def update(self, g, p, m, v):
        """The definition in NumPy. Returns the update and the new moments."""
        c = self.case
        g = g if c.decoupled_decay else g + c.weight_decay * p
        m = c.beta1 * m + (1 if c.no_grad_averaging else 1 - c.beta1) * g
        v = c.beta2 * v + (1 - c.beta2) * g * g
        c1, c2 = (1 if c.no_bias_correction else 1 - b**self.step for b in (c.beta1, c.beta2))
        u = (m / c1) / (np.sqrt(v / c2) + c.eps)
        return u + c.weight_decay * p if c.decoupled_decay else u, m, v

    def updates(self):
        rows = zip(self.grads, self.params, self.m, self.v, strict=True)
        results = [self.update(*row) for row in rows]
        return ([result[k] for result in results] for k in range(3))

    def want(self, params, m, v):
        for field in self.outputs:
            self.case.want(field, params)
        self.case.want("exp_avgs", m)
        self.case.want("exp_avg_sqs", v)


def adam(name, dtype="fp32", masters=False, unscale=False, flag=0, **settings):
    s = Moments(name, "adam", dtype, "fp32", masters, unscale, settings)
    case = s.case
    case.flag(flag)
    if flag and case.capturable:
        return case
    if case.no_bias_correction:
        u, m, v = s.updates()
        s.want([p - s.lr * step for p, step in zip(s.params, u, strict=True)], m, v)
    else:
        params, states = torch_step(
            torch.optim.AdamW if case.decoupled_decay else torch.optim.Adam,
            *(s.grads, s.params, {"exp_avg": s.m, "exp_avg_sq": s.v}, s.step),
            lr=s.lr,
            betas=(case.beta1, case.beta2),
            eps=case.eps,
            weight_decay=case.weight_decay,
        )
        s.want(params, states["exp_avg"], states["exp_avg_sq"])
    if unscale:
        case.want("grads", s.grads)
    return case


def lamb(name, dtype="fp32", masters=False, unscale=False, flag=0, norm=0, first=None, **settings):
    s = Moments(name, "lamb", dtype, "fp32" if masters else dtype, masters, unscale, settings)
    case = s.case
    if first is not None:
        s.params[0][:] = first
        case.give("params", 0, [first])
    if norm:
        excess = max(1, case.scalar("grad_norm", norm) / case.max_grad_norm)
        s.grads = [g / excess for g in s.grads]
    case.flag(flag, flag or any_not_finite(s.params))
    if (flag or any_not_finite(s.params)) and case.capturable:
        return case
    u, m, v = s.updates()
    params = []
    for p, exact in zip(s.params, u, strict=True):
        stored = rounded(exact, dtype)
        norms = np.linalg.norm(p), np.linalg.norm(stored)
        adapts = all(norms) and (case.weight_decay or case.always_adapt)
        params.append(p - s.lr * (norms[0] / norms[1] if adapts else 1) * stored)
    s.want(params, m, v)
    case.want("grads", u)
    return case


def adagrad(name, dtype="fp32", **settings):
    case = Case(name, "adagrad", lr=0.3, eps=1e-2, weight_decay=0.1, **settings)
    grads, params = case.list("grads", dtype), case.list("params", dtype)
    states = {"sum": case.list("sums", dtype, positive=True)}
    late = case.weight_decay if case.decoupled_decay else 0
    options = {"lr": case.lr, "eps": case.eps, "weight_decay": case.weight_decay - late}
    new, states = torch_step(torch.optim.Adagrad, grads, params, states, 1, **options)
    case.want(
        "params", [p.numpy() - case.lr * late * old for p, old in zip(new, params, strict=True)]
    )
    case.want("sums", states["sum"])
    return case


def novograd_norm(c, old, g):
    size = np.max(np.abs(g), initial=0) if c.max_norm else np.linalg.norm(g)
    if c.step == 1:
        old = 0 if c.init_zero else size
    if c.max_norm:
        return c.beta2 * old + (1 - c.beta2) * size
    return np.sqrt(c.beta2 * old**2 + (1 - c.beta2) * size**2)


def novograd(name, dtype="fp32", bad=None, **settings):
    defaults = {"lr": 0.3, "step": 3, "beta1": 0.9, "beta2": 0.8, "eps": 1e-2, "weight_decay": 0.1}
    c = Case(name, "novograd", **defaults | settings)
    grads, params, averages = (c.list(field, dtype) for field in ("grads", "params", "exp_avgs"))
    if bad is not None:
        spoil(c, "grads", grads, bad)
    old = [np.nan if c.step == 1 else 0.5 + t for t in range(len(grads))]
    if grads:
        c.given("norms", old, count=len(grads) * c.repeats)
    norms = [novograd_norm(c, n, g) for n, g in zip(old, grads, strict=True)]
    c1, c2 = (1 if c.no_bias_correction else 1 - beta**c.step for beta in (c.beta1, c.beta2))
    weight = 1 if c.no_grad_averaging else 1 - c.beta1
    for g, p, m, norm in zip(grads, params, averages, norms, strict=True):
        q = norm / np.sqrt(c2) + c.eps
        if c.decoupled_decay:
            m[:] = c.beta1 * m + weight * g
            p -= c.lr * (m / (c1 * q) + c.weight_decay * p)
        else:
            m[:] = c.beta1 * m + weight * (g / q + c.weight_decay * p)
            p -= c.lr * m / c1
    c.want("params", params)
    c.want("exp_avgs", averages)
    c.want("norms", [norms])
    c.flag(0, any_not_finite(grads))
    return c


def clip(name, dtype, limit, **shape):
    case = Case(name, "clip", limit=limit, **shape)
    x = tensors(case.list("in", dtype))
    case.list("out")
    clipped = [t.clamp(-limit * (i + 1), limit * (i + 1)) for i, t in enumerate(x)]
    case.want("out", clipped)
    case.flag(0, not all(map(torch.equal, x, clipped)))
    return case


VARIANTS = {
    scale: {
        "in-place": {"in_place": 1},
        "infinity": {"bad": -np.inf, "source": "fp16"},
        "nan": {"bad": np.nan, "target": "bf16"},
        "flag-stays": {"flag": 1},
        "fp64": {"source": "fp64", "target": "fp64"},
    },
    axpby: {
        f"check-{check}-bad-{bad}": {"check": check, "bad": bad}
        for check in range(3)
        for bad in "xy"
    },
    l2norm: {
        "total-only": {"wanted": ["total"]},
        "per-tensor-only": {"wanted": ["per_tensor"]},
        "unscaled": {"unscale": True, "dtype": "fp16"},
        "infinity": {"bad": np.inf},
        "nan": {"bad": np.nan},
    },
    sgd: {
        "no-momentum": {"momentum": 0, "dampening": 0.2},
        "dampening": {"dampening": 0.2},
        "first-run": {"first_run": 1, "dampening": 0.2},
        "nesterov": {"nesterov": 1},
        "late-decay": {"decay_after_momentum": 1},
        "fp16-copy": {"grad_type": "fp16", "copy": "fp16", "grad_scale": 0.37},
        "bf16-copy": {"copy": "bf16"},
        "skipped": {"flag": 1, "copy": "fp16"},
    },
    adam: {
        "adamw": {"decoupled_decay": 1},
        "first-step": {"step": 1},
        "late-step": {"step": 100000, "eps": 1e-8},
        "zero-betas": {"beta1": 0.0, "beta2": 0.0},
        "uncorrected": {"no_bias_correction": 1},
        "ignores-flag": {"flag": 1},
        "capturable": {"capturable": 1, "unscale": True},
        "capturable-fp16": {"capturable": 1, "unscale": True, "dtype": "fp16"},
        "masters-fp16": {"capturable": 1, "unscale": True, "masters": True, "dtype": "fp16"},
        "masters-bf16": {"masters": True, "dtype": "bf16", "decoupled_decay": 1},
        "skipped": {"capturable": 1, "unscale": True, "masters": True, "flag": 1},
        "fp64": {"dtype": "fp64"},
    },
    adagrad: {"decoupled": {"decoupled_decay": 1}, "fp64": {"dtype": "fp64"}},
    novograd: {
        "decoupled": {"decoupled_decay": 1},
        "first-step": {"step": 1},
        "from-zero": {"step": 1, "init_zero": 1},
        "max-norm": {"max_norm": 1},
        "max-norm-first-step": {"max_norm": 1, "step": 1},
        "max-norm-nan": {"max_norm": 1, "bad": np.nan},
        "plain": {"no_bias_correction": 1, "no_grad_averaging": 1},
    },
    lamb: {
        "decoupled": {"decoupled_decay": 1},
        "clipped": {"norm": 3, "max_grad_norm": 1.25},
        "not-clipped": {"norm": 0.5, "max_grad_norm": 1.25},
        "no-decay": {"weight_decay": 0},
        "nvlamb": {"weight_decay": 0, "always_adapt": 1},
        "zero-parameter": {"first": 0},
        "plain": {"no_bias_correction": 1, "no_grad_averaging": 1},
        "ignores-flag": {"flag": 1},
        "masters": {"capturable": 1, "unscale": True, "masters": True, "dtype": "fp16"},
        "skipped": {"capturable": 1, "flag": 1},
        "stops-at-infinity": {"capturable": 1, "first": np.inf},
    },
}


def cases():
    for pair in itertools.product(TYPES, repeat=2):
        yield scale(f"scale/{'-'.join(pair)}", *pair, **SMALL)
        if pair[0] != pair[1]:
            yield conversion(*pair)
    for shift in range(3):
        for types in ([TYPES[shift]] * 3, TYPES[shift:] + TYPES[:shift]):
            yield axpby(f"axpby/{'-'.join(types)}", types, **SMALL)
    for dtype in TYPES:
        yield sgd(f"sgd/{dtype}", dtype, dtype, **SMALL)
        for operation in (l2norm, adam, adagrad, novograd, lamb):
            yield operation(f"{operation.__name__}/{dtype}", dtype, **SMALL)
    for operation, variants in VARIANTS.items():
        for name, settings in ({k: SMALL | v for k, v in variants.items()} | SHAPES).items():
            yield operation(f"{operation.__name__}/{name}", **settings)
    yield scale("scale/unaligned-halves", "bf16", "fp16", **SHAPES["unaligned"])
    yield scale("scale/very-many", counts=[2, 0, 5], repeats=1001)
    yield adam("adam/unaligned-masters", "bf16", masters=True, **SHAPES["unaligned"])
    yield clip("functor/clips", "fp32", 0.25, **SHAPES["unaligned"])
    yield clip("functor/within-limits", "fp16", 1, **SMALL)
    yield scale("large/scale", "bf16", in_place=1, **LARGE)
    yield scale("large/scale-one-chunk", "bf16", in_place=1, chunk_size=2**31 + 8, **LARGE)
    yield l2norm("large/l2norm", "bf16", **LARGE)
    yield adam("large/adam", "bf16", **LARGE)
