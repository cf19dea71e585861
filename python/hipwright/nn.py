"""Recurrent networks with the arguments, weight names and results of torch.nn's."""

import numbers
from collections.abc import Iterator
from itertools import groupby, product
from typing import Any

import torch
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from ._library import DTYPES, check
from ._recurrence import MODES, Recurrence, Settings, flat, has_cell
from ._structs import hw_rnn

__all__ = ["GRU", "LSTM", "MLSTM", "RNN"]


def _check_size(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return int(value)


class _Network(torch.nn.Module):
    mode: str
    bias: bool
    batch_first: bool
    bidirectional: bool
    dropout: float
    _shapes: dict[str, tuple[int, ...]]

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.input_size = _check_size("input_size", input_size)
        self.hidden_size = _check_size("hidden_size", hidden_size)
        self.num_layers = _check_size("num_layers", num_layers)
        self.proj_size = _check_size("proj_size", proj_size, 0)
        if (
            not isinstance(dropout, numbers.Real)
            or isinstance(dropout, bool)
            or not 0 <= dropout <= 1
        ):
            raise ValueError(f"dropout must be a number from 0 to 1, not {dropout!r}")
        self.bias, self.batch_first = bool(bias), bool(batch_first)
        self.dropout, self.bidirectional = float(dropout), bool(bidirectional)
        if proj_size and not has_cell(self._described()):
            raise ValueError("proj_size is only for an LSTM or an MLSTM")
        shapes = dict(self._parts())
        for name, shape in shapes.items():
            setattr(self, name, torch.nn.Parameter(torch.empty(shape, device=device, dtype=dtype)))
        # The C API has all weights before all biases.
        self._shapes = dict(sorted(shapes.items(), key=lambda part: part[0].startswith("bias")))
        self.reset_parameters()
        self.flatten_parameters()

    def _parts(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        directions, width = 1 + self.bidirectional, self.proj_size or self.hidden_size
        rows = {"LSTM": 4, "MLSTM": 4, "GRU": 3}.get(self.mode, 1) * self.hidden_size
        for layer, direction in product(range(self.num_layers), range(directions)):
            inputs = directions * width if layer else self.input_size
            parts: dict[str, tuple[int, ...]] = {
                "weight_ih": (rows, inputs),
                "weight_hh": (rows, width),
            }
            if self.bias:
                parts |= {"bias_ih": (rows,), "bias_hh": (rows,)}
            if self.proj_size:
                parts["weight_hr"] = width, self.hidden_size
            if self.mode == "MLSTM":
                parts |= {"weight_mx": (width, inputs), "weight_mh": (width, width)}
            for name, shape in parts.items():
                yield f"{name}_l{layer}{'_reverse' * direction}", shape

    @property
    def all_weights(self) -> list[list[torch.Tensor]]:
        """The parameters of each layer and direction."""
        groups = groupby(dict(self._parts()), lambda name: name.split("_", 2)[2])
        return [[getattr(self, name) for name in names] for _, names in groups]

    def _described(self) -> hw_rnn:
        return hw_rnn(
            mode=MODES[self.mode],
            layers=self.num_layers,
            input_size=self.input_size,
            hidden_size=self.hidden_size,
            projection_size=self.proj_size,
            bidirectional=self.bidirectional,
            no_bias=not self.bias,
        )

    def reset_parameters(self) -> None:
        bound = self.hidden_size**-0.5
        for weight in self.parameters():
            torch.nn.init.uniform_(weight, -bound, bound)

    def flatten_parameters(self) -> None:
        """Moves the weights into one vector, so that calls need not copy them."""
        weights = [self._parameters.get(name) for name in self._shapes]
        if any(type(w) is not torch.nn.Parameter or w.is_meta for w in weights):
            return
        if len({(w.dtype, w.device) for w in weights}) > 1 or len({*map(id, weights)}) < len(
            weights
        ):
            return
        parts = flat([w.data for w in weights]).split([w.numel() for w in weights])
        for weight, part in zip(weights, parts, strict=True):
            weight.data = part.view(weight.shape)

    def _apply(self, *arguments: Any, **options: Any) -> Any:
        super()._apply(*arguments, **options)
        self.flatten_parameters()
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.flatten_parameters()

    def extra_repr(self) -> str:
        usual = {
            "proj_size": 0,
            "num_layers": 1,
            "bias": True,
            "batch_first": False,
            "dropout": 0,
            "bidirectional": False,
        }
        others = [f"{k}={getattr(self, k)}" for k, v in usual.items() if getattr(self, k) != v]
        return ", ".join([str(self.input_size), str(self.hidden_size), *others])

    def _weights(self) -> list[torch.Tensor]:
        weights = [getattr(self, name) for name in self._shapes]
        check("weight_ih_l0", weights[0], list(DTYPES))
        for (name, shape), weight in zip(self._shapes.items(), weights, strict=True):
            check(name, weight, [weights[0].dtype], weights[0].device, shape)
        return weights

    def _states(self, hx: Any, like: torch.Tensor, batch: tuple[int, ...]) -> list[torch.Tensor]:
        widths = {"hx": self.hidden_size}
        if has_cell(self._described()):
            widths = {"hx[0]": self.proj_size or self.hidden_size, "hx[1]": self.hidden_size}
        if hx is None:
            return []
        states = hx if len(widths) == 2 else [hx]
        if not isinstance(states, tuple | list) or len(states) != len(widths):
            raise TypeError("hx must be a pair of tensors, (h_0, c_0)")
        for (name, width), state in zip(widths.items(), states, strict=True):
            shape = self.num_layers * (1 + self.bidirectional), *batch, width
            check(name, state, _types_beside(like), like.device, shape)
        return list(states)

    def _run(
        self,
        x: torch.Tensor,
        states: list[torch.Tensor],
        weights: list[torch.Tensor],
        lengths: torch.Tensor | None = None,
    ) -> list[torch.Tensor]:
        dropout = self.dropout if self.training and self.num_layers > 1 else 0
        seed = int(torch.randint(2**62, (), device="cpu")) if dropout else 0
        records = torch.is_grad_enabled() and any(t.requires_grad for t in (x, *states, *weights))
        settings = Settings(self._described(), lengths, dropout, seed, records)
        results = Recurrence.apply(settings, x, *[*states, None, None][:2], *weights)
        return [result for result in results if result is not None]

    def _run_packed(self, input: PackedSequence, hx: Any, weights: list[torch.Tensor]) -> list[Any]:
        _, sizes, order, undo = input
        x, lengths = pad_packed_sequence(PackedSequence(input.data, sizes))
        states = self._states(hx, weights[0], (len(lengths),))
        states = [state if order is None else state[:, order] for state in states]
        y, *finals = self._run(x, states, weights, lengths.to(x.device))
        packed = PackedSequence(pack_padded_sequence(y, lengths).data, sizes, order, undo)
        return [packed, *(final if undo is None else final[:, undo] for final in finals)]

    def forward(self, input: torch.Tensor | PackedSequence, hx: Any = None) -> tuple[Any, Any]:
        weights = self._weights()
        is_packed = isinstance(input, PackedSequence)
        x = input.data if is_packed else input
        check("input", x, _types_beside(weights[0]), weights[0].device)
        if x.dim() not in ((2,) if is_packed else (2, 3)) or x.shape[-1] != self.input_size:
            raise ValueError(
                f"input must have 2 or 3 dimensions, and input_size ({self.input_size}) elements "
                f"in the last, but has the shape {tuple(x.shape)}"
            )
        if is_packed:
            y, *finals = self._run_packed(input, hx, weights)
        elif x.dim() == 2:
            states = [state.unsqueeze(1) for state in self._states(hx, weights[0], ())]
            y, *finals = (t.squeeze(1) for t in self._run(x.unsqueeze(1), states, weights))
        else:
            x = x.transpose(0, 1) if self.batch_first else x
            y, *finals = self._run(x, self._states(hx, weights[0], (x.shape[1],)), weights)
            y = y.transpose(0, 1) if self.batch_first else y
        return y, tuple(finals) if len(finals) == 2 else finals[0]


def _types_beside(weight: torch.Tensor) -> list[torch.dtype]:
    return list(DTYPES) if torch.is_autocast_enabled(weight.device.type) else [weight.dtype]


class LSTM(_Network):
    """As torch.nn.LSTM."""

    mode = "LSTM"


class MLSTM(_Network):
    """An LSTM whose gates see (weight_mx x) * (weight_mh h) in the place of h."""

    mode = "MLSTM"


class GRU(_Network):
    """As torch.nn.GRU."""

    mode = "GRU"


class RNN(_Network):
    """As torch.nn.RNN."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *arguments: Any,
        **options: Any,
    ) -> None:
        if nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"nonlinearity must be 'tanh' or 'relu', not {nonlinearity!r}")
        self.nonlinearity, self.mode = nonlinearity, f"RNN_{nonlinearity.upper()}"
        super().__init__(input_size, hidden_size, num_layers, *arguments, **options)
