"""Calls the C library on PyTorch's tensors, on their device and its current stream."""

import atexit
import os
from collections.abc import Sequence
from ctypes import CDLL, Structure, byref, c_char_p, c_int32, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import torch

from ._structs import Context, Tensor, TensorList, hw_backend_info

library = CDLL(str(Path(__file__).parent / "libhw_kernels.so"))
library.hw_last_error.restype = c_char_p
atexit.register(library.hw_shutdown)

CPU, GPU = 1, 2
DTYPES = {torch.float32: 1, torch.float16: 2, torch.bfloat16: 3, torch.float64: 4}
ERRORS = {1: ValueError, 3: torch.OutOfMemoryError, 7: torch.linalg.LinAlgError}


def call(function: str, *arguments: Any) -> None:
    if status := getattr(library, function)(*arguments):
        raise ERRORS.get(status, RuntimeError)(library.hw_last_error().decode(errors="replace"))


@cache
def context(device: torch.device) -> Context:
    if device.type == "cpu":
        return Context(CPU, 0)
    is_amd = torch.cuda.get_device_properties(device).gcnArchName.startswith("gfx")
    wanted, count, info = "hip" if is_amd else "cuda", c_int32(), hw_backend_info()
    call("hw_backend_count", byref(count))
    for index in range(count.value):
        call("hw_backend_describe", index, byref(info))
        if info.name.decode() == wanted:
            if device.index >= info.devices:
                raise RuntimeError(f"hipwright finds no {device}: {info.problem.decode()}")
            return Context(GPU, info.first.id + device.index)
    raise RuntimeError(f"hipwright has no {wanted} back end; install it with HW_BACKENDS={wanted}")


@cache
def wrapped(device: torch.device, native: int | None) -> c_void_p:
    stream = c_void_p()
    call("hw_stream_wrap", context(device), c_void_p(native), 0, byref(stream))
    return stream


def launch(function: str, device: torch.device, arguments: Structure) -> None:
    if device.type == "cpu" and "HW_NUM_THREADS" not in os.environ:
        call("hw_cpu_set_threads", torch.get_num_threads())
    native = None if device.type == "cpu" else torch.cuda.current_stream(device).cuda_stream
    call(function, wrapped(device, native), byref(arguments))


def check(
    name: str,
    t: Any,
    dtypes: Sequence[torch.dtype],
    device: torch.device = None,
    shape: Sequence[int] | None = None,
) -> None:
    if not isinstance(t, torch.Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(t).__name__}")
    if t.layout != torch.strided:
        raise TypeError(f"{name} must be dense, not {t.layout}")
    if t.dtype not in dtypes:
        raise TypeError(f"{name} must be {' or '.join(map(str, dtypes))}, not {t.dtype}")
    if t.device != device if device else t.device.type not in ("cpu", "cuda"):
        raise ValueError(f"{name} must be on {device or 'the cpu or a GPU'}, not on {t.device}")
    if shape is not None and t.shape != tuple(shape):
        raise ValueError(f"{name} must have the shape {tuple(shape)}, not {tuple(t.shape)}")


def tensor(t: torch.Tensor | None) -> Tensor:
    if t is None:
        return Tensor()
    return Tensor(t.data_ptr(), t.numel(), DTYPES[t.dtype], context(t.device))


def tensor_list(tensors: Sequence[torch.Tensor]) -> TensorList:
    return TensorList((Tensor * len(tensors))(*map(tensor, tensors)), len(tensors))


def address(t: torch.Tensor | None) -> int | None:
    return None if t is None else int(t.data_ptr())
