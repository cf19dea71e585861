"""The C API's structs, as ctypes sees them."""

from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Context(Structure):
    _fields_ = fields(c_int32, "kind id")


class Tensor(Structure):
    _fields_ = [("data", c_void_p), ("count", c_int64), ("dtype", c_int32), ("context", Context)]


class TensorList(Structure):
    _fields_ = [("tensors", POINTER(Tensor)), ("length", c_int64)]


class Sized(Structure):
    _fields_ = [("size", c_size_t)]

    def __init__(self, **values: Any) -> None:
        super().__init__(size=sizeof(self), **values)


class hw_backend_info(Sized):
    _fields_ = [*fields(c_char_p, "name problem"), ("devices", c_int32), ("first", Context)]


class hw_cholesky_args(Sized):
    _fields_ = [
        ("dtype", c_int32),
        ("upper", c_bool),
        *fields(c_int64, "n batch"),
        ("a", c_void_p),
        *fields(c_int64, "lda stride"),
        ("minors", c_void_p),
    ]


ENDING: list[tuple[str, Any]] = [("overflow", c_void_p), ("chunk_size", c_int64)]


class hw_l2norm_args(Sized):
    _fields_ = [("x", TensorList), *fields(c_void_p, "inv_scale total per_tensor"), *ENDING]


class hw_sgd_args(Sized):
    _fields_ = [
        *fields(TensorList, "grads params momenta copies"),
        *fields(c_double, "lr momentum dampening weight_decay grad_scale"),
        *ENDING,
        *fields(c_bool, "first_run nesterov decay_after_momentum"),
    ]


class hw_adam_args(Sized):
    _fields_ = [
        *fields(TensorList, "grads params exp_avgs exp_avg_sqs masters"),
        *fields(c_double, "lr beta1 beta2 eps weight_decay"),
        ("step", c_int64),
        *fields(c_void_p, "device_lr device_step inv_scale"),
        *ENDING,
        *fields(c_bool, "decoupled_decay no_bias_correction capturable"),
    ]


class hw_adagrad_args(Sized):
    _fields_ = [
        *fields(TensorList, "grads params sums"),
        *fields(c_double, "lr eps weight_decay"),
        ("chunk_size", c_int64),
        ("decoupled_decay", c_bool),
    ]


class hw_novograd_args(Sized):
    _fields_ = [
        *fields(TensorList, "grads params exp_avgs"),
        ("norms", c_void_p),
        *fields(c_double, "lr beta1 beta2 eps weight_decay"),
        ("step", c_int64),
        *ENDING,
        *fields(c_bool, "decoupled_decay no_bias_correction no_grad_averaging max_norm init_zero"),
    ]


class hw_lamb_args(Sized):
    _fields_ = [
        *fields(TensorList, "grads params exp_avgs exp_avg_sqs masters"),
        *fields(c_double, "lr beta1 beta2 eps weight_decay max_grad_norm"),
        ("grad_norm", c_void_p),
        ("step", c_int64),
        *fields(c_void_p, "device_lr device_step inv_scale"),
        *ENDING,
        *fields(
            c_bool, "decoupled_decay no_bias_correction no_grad_averaging always_adapt capturable"
        ),
    ]


class hw_rnn(Sized):
    _fields_ = [
        *fields(c_int32, "mode layers"),
        *fields(c_int64, "input_size hidden_size projection_size"),
        *fields(c_bool, "bidirectional no_bias"),
    ]


class hw_rnn_args(Sized):
    _fields_ = [
        ("rnn", POINTER(hw_rnn)),
        *fields(c_int64, "steps batch"),
        *fields(Tensor, "parameters input output"),
        *fields(Tensor, "initial_hidden final_hidden initial_cell final_cell"),
        ("lengths", c_void_p),
        ("dropout", c_double),
        ("seed", c_uint64),
        ("reserve", Tensor),
    ]


class hw_rnn_backward_args(Sized):
    _fields_ = [
        ("forward", POINTER(hw_rnn_args)),
        *fields(Tensor, "output_grad final_hidden_grad final_cell_grad"),
        *fields(Tensor, "input_grad initial_hidden_grad initial_cell_grad parameters_grad"),
    ]
