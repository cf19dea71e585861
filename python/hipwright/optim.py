"""Optimisers with the arguments and `state_dict` of apex's, on the cpu and on GPUs."""

from collections.abc import Callable, Hashable
from typing import Any

import torch

from . import _structs as structs
from ._library import address, launch, tensor_list
from ._optimiser import TYPES, Bucket, Group, Optimiser

__all__ = ["FusedAdagrad", "FusedAdam", "FusedLAMB", "FusedNovoGrad", "FusedSGD"]

Closure = Callable[[], Any] | None


def _averaging(group: Group) -> dict[str, Any]:
    return {
        "beta1": group["betas"][0],
        "beta2": group["betas"][1],
        "eps": group["eps"],
        "weight_decay": group["weight_decay"],
        "no_bias_correction": not group["bias_correction"],
    }


def _next_step(group: Group) -> dict[str, Any]:
    group["step"] = int(group.get("step", 0)) + 1
    return {"step": group["step"], "lr": float(group["lr"])}


class FusedAdam(Optimiser):
    """Adam, or by default AdamW. A capturable step keeps `lr` and its count on the device."""

    state_lists = {"exp_avg": "exp_avgs", "exp_avg_sq": "exp_avg_sqs"}
    state_dtype = torch.float32

    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        bias_correction: bool = True,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        adam_w_mode: bool = True,
        weight_decay: float = 0.0,
        amsgrad: bool = False,
        set_grad_none: bool = True,
        capturable: bool = False,
        master_weights: bool = False,
    ) -> None:
        defaults = {"lr": lr, "bias_correction": bias_correction, "betas": betas, "eps": eps}
        super().__init__(params, defaults | {"weight_decay": weight_decay}, set_grad_none, amsgrad)
        self.adam_w_mode, self.capturable, self.master_weights = (
            adam_w_mode,
            capturable,
            master_weights,
        )
        if master_weights:
            self.state_lists = self.state_lists | {"master_param": "masters"}
        for group in self.param_groups:
            if capturable and group["params"]:
                self._keep_on_device(group)

    @property
    def _step_supports_amp_scaling(self) -> bool:
        return self.capturable

    def first_state(self, name: str, param: torch.Tensor) -> torch.Tensor:
        if name == "master_param":
            return param.to(torch.float32, copy=True)
        return super().first_state(name, param)

    def _keep_on_device(self, group: Group) -> torch.device:
        device = group["params"][0].device
        group["lr"] = torch.as_tensor(group["lr"], dtype=torch.float32, device=device)
        group["step"] = torch.as_tensor(group.get("step", [0]), dtype=torch.int32, device=device)
        return device

    def _step_on_device(self, group: Group, buckets: list[Bucket]) -> None:
        device = self._keep_on_device(group)
        if any(bucket.device != device for bucket in buckets):
            raise ValueError("with capturable, the params of a group must be on one device")
        # A GradScaler sets these two.
        overflow, scale = getattr(self, "found_inf", None), getattr(self, "grad_scale", None)
        overflow = None if overflow is None else (overflow != 0).to(device, torch.int32)
        inverse = None if scale is None else scale.to(device, torch.float64).reciprocal().float()
        group["step"] += 1 if overflow is None else 1 - overflow
        tensors = {
            "device_lr": group["lr"],
            "device_step": group["step"],
            "overflow": overflow,
            "inv_scale": inverse,
        }
        self._update(group, buckets, capturable=True, **{k: address(t) for k, t in tensors.items()})

    def _update(self, group: Group, buckets: list[Bucket], **settings: Any) -> None:
        for bucket in buckets:
            bucket.run(
                "hw_adam",
                structs.hw_adam_args,
                decoupled_decay=self.adam_w_mode,
                **_averaging(group),
                **settings,
            )

    def step(self, closure: Closure = None) -> Any:
        loss, work = self.begin(closure)
        for group, buckets in work:
            if self.capturable and group["params"]:
                self._step_on_device(group, buckets)
            elif group["params"]:
                self._update(group, buckets, **_next_step(group))
        return loss


class FusedLAMB(Optimiser):
    """LAMB, with gradients clipped by the norm of them all. It overwrites them with the update."""

    state_lists = {"exp_avg": "exp_avgs", "exp_avg_sq": "exp_avg_sqs"}

    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        bias_correction: bool = True,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-6,
        weight_decay: float = 0.01,
        amsgrad: bool = False,
        adam_w_mode: bool = True,
        grad_averaging: bool = True,
        set_grad_none: bool = True,
        max_grad_norm: float = 1.0,
        use_nvlamb: bool = False,
    ) -> None:
        defaults = {
            "lr": lr,
            "bias_correction": bias_correction,
            "betas": betas,
            "eps": eps,
            "weight_decay": weight_decay,
            "grad_averaging": grad_averaging,
            "max_grad_norm": max_grad_norm,
        }
        super().__init__(params, defaults, set_grad_none, amsgrad)
        self.adam_w_mode, self.use_nvlamb = adam_w_mode, use_nvlamb

    @staticmethod
    def _norm_of(bucket: Bucket) -> torch.Tensor:
        norm = torch.empty((), dtype=torch.float32, device=bucket.device)
        arguments = structs.hw_l2norm_args(
            x=tensor_list(bucket.lists["grads"]), total=address(norm)
        )
        launch("hw_l2norm", bucket.device, arguments)
        return norm

    def step(self, closure: Closure = None) -> Any:
        loss, work = self.begin(closure)
        norms = [self._norm_of(bucket) for _, buckets in work for bucket in buckets]
        if len(norms) > 1:
            norms = [torch.stack([norm.to(norms[0].device) for norm in norms]).norm()]
        for group, buckets in work:
            settings = _averaging(group) | _next_step(group)
            for bucket in buckets:
                norm = norms[0].to(bucket.device)
                bucket.run(
                    "hw_lamb",
                    structs.hw_lamb_args,
                    grad_norm=address(norm),
                    max_grad_norm=self.defaults["max_grad_norm"],
                    decoupled_decay=self.adam_w_mode,
                    no_grad_averaging=not group["grad_averaging"],
                    always_adapt=self.use_nvlamb,
                    **settings,
                )
        return loss


class FusedSGD(Optimiser):
    """SGD with momentum. `materialize_master_grads` concerns only apex.amp, and has no effect."""

    state_lists = {"momentum_buffer": "momenta"}

    def __init__(
        self,
        params: Any,
        lr: float,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        wd_after_momentum: bool = False,
        materialize_master_grads: bool = True,
        set_grad_none: bool = False,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening != 0):
            raise ValueError("nesterov needs a momentum, and no dampening")
        defaults = {
            "lr": lr,
            "momentum": momentum,
            "dampening": dampening,
            "weight_decay": weight_decay,
            "nesterov": nesterov,
        }
        super().__init__(params, defaults, set_grad_none)
        self.wd_after_momentum = wd_after_momentum

    def kind_of(self, param: torch.Tensor) -> Hashable:
        return self.state[param].get("momentum_buffer") is None

    def step(self, closure: Closure = None) -> Any:
        loss, work = self.begin(closure)
        for group, buckets in work:
            settings = {k: group[k] for k in ("momentum", "dampening", "weight_decay", "nesterov")}
            for bucket in buckets:
                bucket.run(
                    "hw_sgd",
                    structs.hw_sgd_args,
                    lr=float(group["lr"]),
                    first_run=bucket.kind,
                    decay_after_momentum=self.wd_after_momentum,
                    **settings,
                )
        return loss


class FusedNovoGrad(Optimiser):
    """NovoGrad. A group keeps a norm for each gradient, so each step needs the same ones."""

    state_lists = {"exp_avg": "exp_avgs"}

    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        bias_correction: bool = True,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        amsgrad: bool = False,
        reg_inside_moment: bool = False,
        grad_averaging: bool = True,
        norm_type: int = 2,
        init_zero: bool = False,
        set_grad_none: bool = True,
    ) -> None:
        if norm_type not in (0, 2):
            raise ValueError(
                f"norm_type must be 2, or 0 for the largest magnitude, not {norm_type}"
            )
        defaults = {
            "lr": lr,
            "bias_correction": bias_correction,
            "betas": betas,
            "eps": eps,
            "weight_decay": weight_decay,
            "grad_averaging": grad_averaging,
            "norm_type": norm_type,
            "init_zero": init_zero,
        }
        super().__init__(params, defaults, set_grad_none, amsgrad)
        self.reg_inside_moment = reg_inside_moment

    @staticmethod
    def _norms_of(group: Group, buckets: list[Bucket]) -> list[torch.Tensor]:
        """As in apex, a group has those of fp16 and of fp32. Those of bfloat16 follow."""
        slots = [[TYPES[1], TYPES[0], TYPES[2]].index(bucket.dtype) for bucket in buckets]
        if len({*slots}) < len(slots):
            raise ValueError("a group's params of one type must have one device and gradient type")
        is_new = "exp_avg_sq" not in group
        kept = group.setdefault("exp_avg_sq", [torch.zeros(0) for _ in range(max([1, *slots]) + 1)])
        for slot, bucket in zip(slots, buckets, strict=True):
            count = len(bucket.lists["params"])
            norms = torch.zeros(count) if is_new else kept[slot] if slot < len(kept) else []
            if len(norms) != count:
                raise ValueError(
                    f"{count} params have a gradient, but {len(norms)} had one at first"
                )
            kept[slot] = torch.as_tensor(norms, dtype=torch.float32, device=bucket.device)
        return [kept[slot] for slot in slots]

    def step(self, closure: Closure = None) -> Any:
        loss, work = self.begin(closure)
        for group, buckets in work:
            if not buckets:
                continue
            all_norms = self._norms_of(group, buckets)
            settings = _averaging(group) | _next_step(group)
            for bucket, norms in zip(buckets, all_norms, strict=True):
                bucket.run(
                    "hw_novograd",
                    structs.hw_novograd_args,
                    norms=address(norms),
                    decoupled_decay=not self.reg_inside_moment,
                    no_grad_averaging=not group["grad_averaging"],
                    max_norm=group["norm_type"] == 0,
                    init_zero=group["init_zero"],
                    **settings,
                )
        return loss


class FusedAdagrad(Optimiser):
    """Adagrad."""

    state_lists = {"sum": "sums"}

    def __init__(
        self,
        params: Any,
        lr: float = 1e-2,
        eps: float = 1e-10,
        weight_decay: float = 0.0,
        set_grad_none: bool = True,
        adagrad_w_mode: bool = False,
    ) -> None:
        super().__init__(
            params, {"lr": lr, "eps": eps, "weight_decay": weight_decay}, set_grad_none
        )
        self.adagrad_w_mode = adagrad_w_mode

    def step(self, closure: Closure = None) -> Any:
        loss, work = self.begin(closure)
        for group, buckets in work:
            settings = {k: float(group[k]) for k in ("lr", "eps", "weight_decay")}
            for bucket in buckets:
                bucket.run(
                    "hw_adagrad",
                    structs.hw_adagrad_args,
                    decoupled_decay=self.adagrad_w_mode,
                    **settings,
                )
        return loss
