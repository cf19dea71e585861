"""What the fused optimisers share: checks, state, and the sorting of parameters into calls."""

from collections.abc import Callable, Collection, Hashable
from ctypes import Structure
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import torch

from ._library import check, launch, tensor_list

Group = dict[str, Any]
TYPES = [torch.float32, torch.float16, torch.bfloat16]


@dataclass
class Bucket:
    """Parameters that one call updates, and its lists by the C API's names."""

    device: torch.device
    dtype: torch.dtype
    kind: Hashable
    lists: dict[str, list[torch.Tensor]] = field(default_factory=dict)

    def run(self, operation: str, struct: type[Structure], **settings: Any) -> None:
        lists = {name: tensor_list(tensors) for name, tensors in self.lists.items()}
        launch(operation, self.device, struct(**lists, **settings))
        torch.autograd.graph.increment_version(self.lists["params"])


def laid_out_as(t: torch.Tensor, param: torch.Tensor) -> torch.Tensor:
    return t if t.stride() == param.stride() else torch.empty_like(param, dtype=t.dtype).copy_(t)


def has_gaps(t: torch.Tensor) -> bool:
    return not t.is_contiguous() and not t.permute(t.dim_order()).is_contiguous()


def is_number(value: Any) -> bool:
    return isinstance(value, Real) or (torch.is_tensor(value) and value.numel() == 1)


class Optimiser(torch.optim.Optimizer):
    state_lists: dict[str, str] = {}  # the C API's name for each of a parameter's states
    state_dtype: torch.dtype | None = None  # None for the parameter's own

    def __init__(
        self, params: Any, defaults: Group, set_grad_none: bool, amsgrad: bool = False
    ) -> None:
        if amsgrad:
            raise RuntimeError(f"{type(self).__name__} does not support amsgrad")
        for name in ("lr", "eps", "weight_decay", "momentum", "dampening", "max_grad_norm"):
            if not is_number(defaults.get(name, 0)):
                raise TypeError(f"{name} must be a number, not {type(defaults[name]).__name__}")
        for name in ("lr", "eps", "weight_decay", "momentum"):
            if not defaults.get(name, 0) >= 0:
                raise ValueError(f"{name} must not be negative, but is {defaults[name]}")
        betas = defaults.get("betas", (0, 0))
        if not isinstance(betas, Collection) or not all(map(is_number, betas)):
            raise TypeError(f"betas must be two numbers, not {betas!r}")
        if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
            raise ValueError(f"betas must be two numbers, at least 0 and less than 1, not {betas}")
        self.set_grad_none = set_grad_none
        super().__init__(params, defaults)

    def __getstate__(self) -> dict[str, Any]:
        own = {k: v for k, v in vars(self).items() if not k.startswith("_") and not callable(v)}
        return {**own, **super().__getstate__()}

    def zero_grad(self, set_to_none: bool | None = None) -> None:
        super().zero_grad(self.set_grad_none if set_to_none is None else set_to_none)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """PyTorch rounds each state to its parameter's type, so those in fp32 are read again."""
        super().load_state_dict(state_dict)
        saved = (index for group in state_dict["param_groups"] for index in group["params"])
        params = (param for group in self.param_groups for param in group["params"])
        for index, param in zip(saved, params, strict=True):
            for name, value in state_dict["state"].get(index, {}).items():
                if torch.is_tensor(value):
                    self.state[param][name] = value.to(
                        param.device, self.state_dtype or param.dtype, copy=True
                    )

    def first_state(self, name: str, param: torch.Tensor) -> torch.Tensor:
        return torch.zeros_like(param, dtype=self.state_dtype)

    def kind_of(self, param: torch.Tensor) -> Hashable:
        """Parameters of different kinds go into different calls."""
        return None

    def buckets(self, number: int, group: Group) -> list[Bucket]:
        found: dict[Hashable, Bucket] = {}
        for index, param in enumerate(group["params"]):
            if param.grad is None:
                continue
            name = f"param_groups[{number}]['params'][{index}]"
            check(name, param, TYPES)
            check(f"{name}.grad", param.grad, TYPES, param.device, param.shape)
            if has_gaps(param):
                raise ValueError(f"{name} must not have gaps or overlaps in its memory")
            key = param.device, param.dtype, self.kind_of(param)
            lists = found.setdefault((*key, param.grad.dtype), Bucket(*key)).lists
            lists.setdefault("params", []).append(param)
            lists.setdefault("grads", []).append(laid_out_as(param.grad, param))
            state = self.state[param]
            for own, theirs in self.state_lists.items():
                if state.get(own) is None:
                    state[own] = self.first_state(own, param)
                types = [self.state_dtype or param.dtype]
                check(f"{own} of {name}", state[own], types, param.device, param.shape)
                state[own] = laid_out_as(state[own], param)
                lists.setdefault(theirs, []).append(state[own])
        return list(found.values())

    def begin(
        self, closure: Callable[[], Any] | None
    ) -> tuple[Any, list[tuple[Group, list[Bucket]]]]:
        """Returns the loss and the work, all of which has been checked."""
        with torch.enable_grad():
            loss = closure() if closure else None
        with torch.no_grad():
            return loss, [(g, self.buckets(i, g)) for i, g in enumerate(self.param_groups)]
