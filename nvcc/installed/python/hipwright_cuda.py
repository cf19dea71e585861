"""Makes torch.cuda work on the device of emulator/torch, through what serves any device."""

import os
from types import SimpleNamespace
from typing import Any

NUMBERS = """total_memory multi_processor_count max_threads_per_multi_processor
    max_threads_per_block regs_per_multiprocessor L2_cache_size shared_memory_per_block
    shared_memory_per_block_optin shared_memory_per_multiprocessor"""
TENSOR_TYPES = {
    "Double": "float64",
    "Float": "float32",
    "Half": "float16",
    "BFloat16": "bfloat16",
    "Long": "int64",
    "Int": "int32",
    "Short": "int16",
    "Char": "int8",
    "Byte": "uint8",
    "Bool": "bool",
}


def add_bases(core: Any) -> None:
    """Those of torch.cuda's Stream and Event, before these are defined."""

    def new_stream(
        kind: type, priority: int = 0, stream_ptr: int | None = None, **which: int
    ) -> Any:
        if stream_ptr is not None:
            which = {"stream_id": stream_ptr, "device_index": 0, "device_type": 1}
        given: dict[str, Any] = dict(which) or {"device": "cuda"}
        return core.Stream.__new__(kind, priority=priority, **given)

    class Event:
        """It has an event and is none, since PyTorch times only those of its own class."""

        def __new__(cls, enable_timing: bool = False, **_: bool) -> Any:
            self: Any = object.__new__(cls)
            self._own = core.Event("cuda", enable_timing=enable_timing)
            return self

        def elapsed_time(self: Any, other: Any) -> float:
            return float(self._own.elapsed_time(other._own))

        cuda_event = property(lambda self: self._own.event_id)
        device = property(lambda self: self._own.device)

    def passed_on(name: str) -> Any:
        return lambda self, *arguments: getattr(self._own, name)(*arguments)

    for name in ("record", "wait", "query", "synchronize"):
        setattr(Event, name, passed_on(name))

    def no_graphs(*_: object, **__: object) -> None:
        raise NotImplementedError("hipwright's emulator does not model PyTorch's graphs")

    # With a base for streams, torch.cuda takes these to be there too.
    core._CUDAGraph = type("_CUDAGraph", (), {"__new__": no_graphs})
    core._graph_pool_handle = no_graphs
    core._cuda_isCurrentStreamCapturing = lambda: False
    stream = {"__new__": new_stream, "cuda_stream": property(lambda self: self.stream_id)}
    core._CudaStreamBase = type("_CudaStreamBase", (core.Stream,), stream)
    core._CudaEventBase = Event


def _tensor_type(torch: Any, name: str, dtype: Any) -> type:
    class Kind(type):
        def __instancecheck__(cls, t: Any) -> bool:
            return bool(torch.is_tensor(t) and t.is_cuda and t.dtype == dtype)

        def __call__(cls, *arguments: Any, device: Any = None) -> Any:
            return getattr(torch, name)(*arguments).to(device or "cuda")

    return Kind(name, (), {"dtype": dtype, "is_cuda": True, "__module__": "torch.cuda"})


def _properties(torch: Any, device: int) -> Any:
    """A port's kernels have warps of 32 and this capability, on any device."""
    own = torch.ops.hipwright_emulator
    name, architecture = own.names()
    numbers = dict(zip(NUMBERS.split(), own.numbers(), strict=True))
    fixed = {"major": 8, "minor": 0, "warp_size": 32, "is_integrated": 0, "is_multi_gpu_board": 0}
    return SimpleNamespace(name=name, gcnArchName=architecture, **fixed, **numbers)


def _add_storages(torch: Any) -> None:
    """A PyTorch for the cpu refuses to make one for the device, as `deepcopy` and `load` ask."""
    on_host = torch._C.StorageBase.__new__

    def new(kind: type, *contents: Any, device: Any = None, **more: Any) -> Any:
        if device is None or torch.device(device).type != "cuda":
            return on_host(kind, *contents, **more, **{} if device is None else {"device": device})
        model = on_host(kind, *contents)
        made = torch.empty(model.nbytes(), dtype=torch.uint8, device=device).untyped_storage()
        return made.copy_(model) if contents and not isinstance(contents[0], int) else made

    torch.UntypedStorage.__new__ = staticmethod(new)


def add_device(torch: Any) -> None:
    core, cuda = torch._C, torch.cuda

    def described(stream: Any) -> tuple[int, int, int]:
        return stream.stream_id, stream.device_index, stream.device_type

    def exchange(device: int) -> int:
        return int(core._accelerator_exchangeDevice(device)) if device >= 0 else -1

    functions = {
        "getDeviceCount": lambda: 1,
        "getDevice": lambda: 0,
        "setDevice": exchange,
        "isInBadFork": lambda: False,
        "getArchFlags": lambda: "sm_80",
        "getCompiledVersion": lambda: 13000,
        "synchronize": lambda: core._accelerator_synchronizeDevice(0),
        "getCurrentStream": lambda device: described(core._accelerator_getStream(device)),
        "getCurrentRawStream": lambda device: core._accelerator_getStream(device).stream_id,
        "getDefaultStream": lambda device: (0, device, 1),
        "getStreamFromExternal": lambda handle, device: (handle, device, 1),
        "setStream": lambda **which: core._accelerator_setStream(core.Stream(**which)),
        "emptyCache": lambda: None,
        "sleep": lambda cycles: None,
        "memoryStats": core._accelerator_getDeviceStats,
        "resetPeakMemoryStats": core._accelerator_resetPeakStats,
        "resetAccumulatedMemoryStats": core._accelerator_resetAccumulatedStats,
    }
    for name, function in functions.items():
        setattr(core, f"_cuda_{name}", function)
    cuda._initialized = True
    torch.backends.cuda.is_built = lambda: True
    cuda._exchange_device = cuda._maybe_exchange_device = exchange
    cuda._get_device_properties = lambda device: _properties(torch, device)
    cuda.device_count = core._cuda_getDeviceCount
    cuda.is_bf16_supported = lambda including_emulation=True: True
    cuda.mem_get_info = cuda.memory.mem_get_info = torch.accelerator.get_memory_info
    cuda.default_generators = (torch.ops.hipwright_emulator.generator(),)
    cuda._queued_calls.clear()
    _add_storages(torch)
    for name, dtype in TENSOR_TYPES.items():
        setattr(cuda, f"{name}Tensor", _tensor_type(torch, f"{name}Tensor", getattr(torch, dtype)))
    if os.environ.get("HIPWRIGHT_VERIFYING"):
        torch.manual_seed(0)
