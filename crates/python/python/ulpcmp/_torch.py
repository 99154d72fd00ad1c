"""PyTorch's tensors. They go by way of numpy, since DLPack drops the bit that negates a view."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch

from ._operand import EXOTIC_TYPES, Operand, from_numpy
from ._quantized import Quantized
from ._remote import Box, Remote

_CODES_IN_A_BYTE = {torch.quint4x2: 2, torch.quint2x4: 4}


@contextmanager
def _without_overrides() -> Iterator[None]:
    """No subclass, mode or transform gets to answer for a tensor meanwhile."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch(), torch._C._DisableFuncTorch():
        yield


def plain_tensor(tensor: Any) -> Any:
    """A `torch.Tensor` over the tensor's own memory."""
    with _without_overrides():
        if not _has_own_memory(tensor):
            raise TypeError(
                f"this {type(tensor).__name__} does not hold its values in memory of its own: give a plain tensor, as "
                "from full_tensor(), dequantize() or unbind(), and compare outside vmap, grad and functionalize"
            )
        return torch.Tensor.detach(tensor)


def _has_own_memory(tensor: Any) -> bool:
    """Nothing is asked of the object itself, since a subclass or an attribute can replace any method."""
    is_wrapper = torch._C._functorch.is_functorch_wrapped_tensor(tensor)
    if is_wrapper or torch._C._dispatch_keys(tensor).has(torch._C.DispatchKey.Python):
        return False
    own = torch.Tensor.detach(tensor)
    is_addressed = own.is_cpu or own.is_cuda
    if own.is_meta or own.is_nested or (is_addressed and torch._C._functorch.is_functionaltensor(own)):
        return False
    if own.layout is not torch.strided or own.numel() == 0:
        return True
    last = own.storage_offset() + sum((size - 1) * step for size, step in zip(own.shape, own.stride(), strict=True))
    fits = last // _CODES_IN_A_BYTE.get(own.dtype, 1) < own.untyped_storage().nbytes() // own.element_size()
    return bool(fits) and not (is_addressed and own.data_ptr() == 0)


def from_torch(tensor: Any) -> Operand:
    with _without_overrides():
        tensor = plain_tensor(tensor)
        can_be_cut = tensor.layout is torch.strided and not tensor.is_quantized and tensor.numel() > 1
        return _from_remote(tensor) if _is_on_device(tensor) and can_be_cut else _from_plain(tensor.cpu())


def _is_on_device(tensor: Any) -> bool:
    return not tensor.is_cpu


def _from_remote(tensor: Any) -> Operand:
    def fetch(box: Box) -> Any:
        with _without_overrides():
            part = tensor[box]
            copy = torch.empty(part.shape, dtype=part.dtype, device="cpu", pin_memory=part.is_cuda or part.is_xpu)
            return _from_plain(copy.copy_(part)).values

    like = _like(tensor.dtype)
    return like._replace(values=Remote(tuple(tensor.shape), like.values.dtype, fetch, tensor))


@cache
def _like(dtype: torch.dtype) -> Operand:
    return _from_plain(torch.empty(1, dtype=dtype, device="cpu"))


def cuda_ordinal(tensor: Any) -> int | None:
    """ROCm's devices go by that name too. A negated view has other values than its memory."""
    with _without_overrides():
        return tensor.device.index if tensor.is_cuda and torch.version.hip is None and not tensor.is_neg() else None


def cuda_stream(tensor: Any) -> int:
    return int(torch.cuda.current_stream(cuda_ordinal(tensor)).cuda_stream)


def address_and_strides(tensor: Any) -> tuple[int, list[int]]:
    with _without_overrides():
        # A result keeps its tensors, whose storage may have shrunk since. This raises then.
        return tensor.as_strided(tensor.shape, tensor.stride()).data_ptr(), list(tensor.stride())


def _from_plain(tensor: Any) -> Operand:
    if tensor.is_quantized:
        return _from_quantized(tensor)
    if tensor.layout is not torch.strided:
        tensor = tensor.to_dense()
    if tensor.is_complex() and tensor.element_size() < 8:
        parts = "f16" if tensor.dtype == torch.complex32 else "bf16"
        return _from_plain(tensor.to(torch.complex64))._replace(default_of=parts)
    tensor = tensor.resolve_conj().resolve_neg()
    name = str(tensor.dtype).removeprefix("torch.")
    if name == "float4_e2m1fn_x2":
        pairs = np.atleast_1d(tensor.view(torch.uint8).numpy())
        return Operand(pairs if pairs.strides[-1] == 1 else pairs.copy(), "e2m1", is_packed=True)
    # torch's int4 and uint4 are names without a stated layout.
    if name in EXOTIC_TYPES and tensor.is_floating_point():
        bits = tensor.view(torch.int16 if tensor.element_size() == 2 else torch.uint8).numpy()
        return Operand(bits.view(f"u{bits.itemsize}"), EXOTIC_TYPES[name])
    return from_numpy(tensor.numpy())


def _from_quantized(tensor: Any) -> Operand:
    has_whole_codes = tensor.dtype in (torch.qint8, torch.quint8, torch.qint32)
    if has_whole_codes and tensor.qscheme() == torch.per_tensor_affine:
        scales, zero_points = tensor.q_scale(), tensor.q_zero_point()
    elif has_whole_codes and tensor.qscheme() == torch.per_channel_affine:
        shape = [-1 if axis == tensor.q_per_channel_axis() else 1 for axis in range(tensor.ndim)]
        scales = tensor.q_per_channel_scales().reshape(shape)
        zero_points = tensor.q_per_channel_zero_points().reshape(shape)
    else:
        # The other schemes have fractions as zero points, or codes of 2 or 4 bits.
        return _from_plain(tensor.dequantize())
    return Quantized(tensor.int_repr(), scales, zero_points)._to_operand(lambda part: from_numpy(np.asarray(part)))
