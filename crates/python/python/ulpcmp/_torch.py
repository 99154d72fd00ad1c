"""PyTorch's tensors. They go by way of numpy, since DLPack drops the bit that negates a view."""

from typing import Any

import numpy as np
import torch

from ._arrays import EXOTIC_TYPES, Operand, to_operand
from ._quantized import Quantized


def from_torch(tensor: Any) -> Operand:
    try:
        tensor = tensor.detach().cpu()
        if tensor.is_quantized:
            return _from_quantized(tensor)
        if tensor.layout is not torch.strided:
            tensor = tensor.to_dense()
        if tensor.is_complex() and tensor.element_size() < 8:
            parts = "f16" if tensor.dtype == torch.complex32 else "bf16"
            return from_torch(tensor.to(torch.complex64))._replace(default_of=parts)
        tensor = tensor.resolve_conj().resolve_neg()
        name = str(tensor.dtype).removeprefix("torch.")
        if name == "float4_e2m1fn_x2":
            pairs = np.atleast_1d(tensor.view(torch.uint8).numpy())
            return Operand(pairs if pairs.strides[-1] == 1 else pairs.copy(), "e2m1", is_packed=True)
        # torch's int4 and uint4 are names without a stated layout.
        if name in EXOTIC_TYPES and tensor.is_floating_point():
            bits = tensor.view(torch.int16 if tensor.element_size() == 2 else torch.uint8).numpy()
            return Operand(bits.view(f"u{bits.itemsize}"), EXOTIC_TYPES[name])
        return to_operand(tensor.numpy())
    except (RuntimeError, TypeError) as error:
        advice = "give a plain tensor of a supported type, as from clone(), full_tensor() or dequantize()"
        raise TypeError(f"this {type(tensor).__name__} of {tensor.dtype} cannot be read: {advice}") from error


def _from_quantized(tensor: Any) -> Operand:
    has_whole_codes = tensor.dtype in (torch.qint8, torch.quint8, torch.qint32)
    if has_whole_codes and tensor.qscheme() == torch.per_tensor_affine:
        return Quantized(tensor.int_repr(), tensor.q_scale(), tensor.q_zero_point())._to_operand()
    if has_whole_codes and tensor.qscheme() == torch.per_channel_affine:
        shape = [-1 if axis == tensor.q_per_channel_axis() else 1 for axis in range(tensor.ndim)]
        scales, zero_points = tensor.q_per_channel_scales(), tensor.q_per_channel_zero_points()
        return Quantized(tensor.int_repr(), scales.reshape(shape), zero_points.reshape(shape))._to_operand()
    # The other schemes have fractions as zero points, or codes of 2 or 4 bits.
    return to_operand(tensor.dequantize())
