"""Just enough of the kernels' C API, through ctypes, to run them on PyTorch's tensors."""

from collections.abc import Sequence
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    byref,
    c_bool,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_void_p,
    sizeof,
)
from pathlib import Path
from typing import Any

import torch

library = CDLL(str(Path(__file__).resolve().parent.parent / "build/lib/libhw_kernels.so"))
library.hw_last_error.restype = c_char_p

DTYPES = {torch.float32: 1, torch.float16: 2, torch.bfloat16: 3}
RNN_MODES = {"LSTM": 3, "GRU": 4}


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Context(Structure):
    _fields_ = fields(c_int32, "kind id")


class Tensor(Structure):
    _fields_ = [("data", c_void_p), ("count", c_int64), ("dtype", c_int32), ("context", Context)]


class TensorList(Structure):
    _fields_ = [("tensors", POINTER(Tensor)), ("length", c_int64)]


class AdamArgs(Structure):
    _fields_ = [
        ("size", c_size_t),
        *fields(TensorList, "grads params exp_avgs exp_avg_sqs masters"),
        *fields(c_double, "lr beta1 beta2 eps weight_decay"),
        ("step", c_int64),
        *fields(c_void_p, "device_lr device_step inv_scale overflow"),
        ("chunk_size", c_int64),
        *fields(c_bool, "decoupled_decay no_bias_correction capturable"),
    ]


class Rnn(Structure):
    _fields_ = [
        ("size", c_size_t),
        *fields(c_int32, "mode layers"),
        *fields(c_int64, "input_size hidden_size projection_size"),
        *fields(c_bool, "bidirectional no_bias"),
    ]


class RnnArgs(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("rnn", POINTER(Rnn)),
        *fields(c_int64, "steps batch"),
        *fields(Tensor, "parameters input output"),
        *fields(Tensor, "initial_hidden final_hidden initial_cell final_cell"),
        ("lengths", c_void_p),
    ]


def sized(kind: type[Structure], **values: Any) -> Any:
    return kind(size=sizeof(kind), **values)


def call(function: str, *arguments: Any) -> None:
    if getattr(library, function)(*arguments) != 0:
        raise RuntimeError(library.hw_last_error().decode())


def context(device: torch.device) -> Context:
    return Context(1 if device.type == "cpu" else 2, 0)


def tensor(t: torch.Tensor) -> Tensor:
    return Tensor(t.data_ptr(), t.numel(), DTYPES[t.dtype], context(t.device))


def tensor_list(tensors: Sequence[torch.Tensor]) -> TensorList:
    return TensorList((Tensor * len(tensors))(*map(tensor, tensors)), len(tensors))


def current_stream(device: torch.device) -> c_void_p:
    """Our work goes where PyTorch's does: on its current stream, or on the calling thread."""
    native = None if device.type == "cpu" else torch.cuda.current_stream().cuda_stream
    stream = c_void_p()
    call("hw_stream_wrap", context(device), c_void_p(native), 0, byref(stream))
    return stream
