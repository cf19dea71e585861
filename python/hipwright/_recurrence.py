"""One call of a recurrent network, as a function that autograd can differentiate."""

from collections.abc import Sequence
from ctypes import byref, c_int64, pointer
from dataclasses import dataclass
from typing import Any

import torch

from ._library import address, call, launch, tensor
from ._structs import hw_rnn, hw_rnn_args, hw_rnn_backward_args

MODES = {"RNN_RELU": 1, "RNN_TANH": 2, "LSTM": 3, "GRU": 4, "MLSTM": 5}


def has_cell(rnn: hw_rnn) -> bool:
    return rnn.mode in (MODES["LSTM"], MODES["MLSTM"])


@dataclass
class Settings:
    rnn: hw_rnn
    lengths: torch.Tensor | None
    dropout: float
    seed: int
    records: bool

    def arguments(self, x: torch.Tensor, **tensors: torch.Tensor | None) -> hw_rnn_args:
        return hw_rnn_args(
            rnn=pointer(self.rnn),
            steps=x.shape[0],
            batch=x.shape[1],
            input=tensor(x),
            lengths=address(self.lengths),
            dropout=self.dropout,
            seed=self.seed,
            **{name: tensor(t) for name, t in tensors.items()},
        )


def flat(weights: Sequence[torch.Tensor]) -> torch.Tensor:
    """The weights as one vector. It is a copy only if they do not lie that way."""
    first = weights[0]
    end = first.data_ptr()
    for weight in weights:
        if weight.data_ptr() != end or not weight.is_contiguous():
            break
        end += weight.nbytes
    else:
        storage = first.untyped_storage()
        if end <= storage.data_ptr() + storage.nbytes():
            return first.as_strided([(end - first.data_ptr()) // first.itemsize], [1])
    return torch.cat([weight.reshape(-1) for weight in weights])


def dense(t: torch.Tensor | None) -> torch.Tensor | None:
    return None if t is None else t.contiguous()


class Recurrence(torch.autograd.Function):
    """The input is [steps, batch, features], and the weights come in the C API's order."""

    @staticmethod
    def forward(
        ctx: Any,
        settings: Settings,
        x: torch.Tensor,
        h: torch.Tensor | None,
        c: torch.Tensor | None,
        *weights: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor | None]:
        rnn, (steps, batch, _) = settings.rnn, x.shape
        directions, width = 1 + rnn.bidirectional, rnn.projection_size or rnn.hidden_size
        states = rnn.layers * directions, batch
        y, final_h = x.new_empty(steps, batch, directions * width), x.new_empty(*states, width)
        final_c = x.new_empty(*states, rnn.hidden_size) if has_cell(rnn) else None
        reserve, count = None, c_int64()
        if settings.records:
            call("hw_rnn_reserve_count", byref(rnn), c_int64(steps), c_int64(batch), byref(count))
            reserve = x.new_empty(count.value, dtype=torch.float32)
        x, h, c, parameters = x.contiguous(), dense(h), dense(c), flat(weights)
        tensors = {"parameters": parameters, "output": y, "reserve": reserve}
        tensors |= {
            "initial_hidden": h,
            "final_hidden": final_h,
            "initial_cell": c,
            "final_cell": final_c,
        }
        launch("hw_rnn_forward", x.device, settings.arguments(x, **tensors))
        ctx.settings = settings
        ctx.states = [None if t is None else (t.shape, t.dtype) for t in (h, c)]
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(x, reserve, *weights)
        return y, final_h, final_c

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, *grads: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        x, reserve, *weights = ctx.saved_tensors
        parameters, needs = flat(weights), ctx.needs_input_grad
        given = dict(zip(("output", "final_hidden", "final_cell"), map(dense, grads), strict=True))
        dx = torch.empty_like(x) if needs[1] else None
        dh, dc = (
            x.new_empty(state[0], dtype=state[1]) if needed else None
            for state, needed in zip(ctx.states, needs[2:4], strict=True)
        )
        dw = torch.empty_like(parameters) if any(needs[4:]) else None
        wanted = {"input": dx, "initial_hidden": dh, "initial_cell": dc, "parameters": dw}
        arguments = hw_rnn_backward_args(
            forward=pointer(ctx.settings.arguments(x, parameters=parameters, reserve=reserve)),
            **{f"{name}_grad": tensor(t) for name, t in (given | wanted).items()},
        )
        launch("hw_rnn_backward", x.device, arguments)
        if dw is None:
            return None, dx, dh, dc, *(None for _ in weights)
        parts = zip(dw.split([weight.numel() for weight in weights]), weights, strict=True)
        return None, dx, dh, dc, *(part.view(weight.shape) for part, weight in parts)
