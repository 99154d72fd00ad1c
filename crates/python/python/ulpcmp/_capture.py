"""The outputs of a PyTorch model's layers."""

import dataclasses
import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from ._arrays import is_tensor


class Capture(dict[str, Any]):
    """Each layer's name with a copy of its output, in the order in which they ran."""

    def __init__(self, *layers: Any) -> None:
        super().__init__(*layers)
        self.follows = False
        """Whether each layer started from a reference's values."""
        self.results: dict[str, Any] = {}
        """Copies of what the model returned. They are compared too, unless both sides' only repeat one layer."""
        self._repeats: dict[str, str] = {}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a safetensors file, which tells the command the order, and whether the run followed."""
        from safetensors.torch import save_file

        (tensors,) = with_results(self)
        repeats = {name: layer for name, layer in self._repeats.items() if name in self.results}
        facts = {"order": list(tensors), "follows": self.follows, "repeats": repeats}
        metadata = {f"ulpcmp.{key}": json.dumps(fact) for key, fact in facts.items()}
        save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, os.fspath(path), metadata)


def with_results(*sides: Any) -> list[Any]:
    """Adds to each capture the results that the layers do not cover; beside a plain dict, those that it has."""
    captures = [side for side in sides if isinstance(side, Capture)]
    others = [side for side in sides if side is not None and not isinstance(side, Capture)]

    def is_needed(name: str) -> bool:
        if others:
            return any(isinstance(side, Mapping) and name in side for side in others)
        layers = {side._repeats.get(name) for side in captures}
        return None in layers or len(layers) > 1

    def whole(side: Capture) -> dict[str, Any]:
        return {**side, **{name: result for name, result in side.results.items() if is_needed(name)}}

    return [whole(side) if isinstance(side, Capture) else side for side in sides]


@contextmanager
def capture(model: Any, follow: Mapping[str, Any] | None = None) -> Iterator[Capture]:
    """Records each module of a `torch.nn.Module` that runs no other module.

    The tensors of a tuple are `name.0`, `name.1` and so on, and a module's second run is `name#2`. With `follow`,
    each output is then replaced by that of the same name there, so that each layer shows its own error alone.
    What the model returns is kept too, which covers any code after the last of those modules.

        with capture(model) as expected:
            model(x)
        with capture(port, follow=expected) as actual:
            port(x)
        assert_close(actual, expected)
    """
    recorder = _Recorder(follow)
    with ExitStack() as hooks:
        for name, module in model.named_modules():
            # These compute a weight, within the layer that has it.
            if "parametrizations" not in name.split("."):
                hooks.enter_context(module.register_forward_pre_hook(recorder.start))
                hooks.enter_context(module.register_forward_hook(partial(recorder.finish, name)))
        yield recorder.outputs


class _Recorder:
    def __init__(self, reference: Mapping[str, Any] | None) -> None:
        self.outputs = Capture()
        self.outputs.follows = reference is not None
        self._reference = reference or {}
        self._runs = Counter[str]()
        self._last_started: object = None
        self._since_result: list[str] = []

    def start(self, module: object, _: object) -> None:
        self._last_started = module

    def finish(self, name: str, module: object, _: object, output: Any) -> Any:
        """A hook's None leaves the output as it is."""
        import torch
        from torch.utils._pytree import tree_flatten, tree_unflatten

        if self._last_started is not module:
            if name == "":
                for path, part in _tensors(self._numbered("(result)"), output):
                    self._record_result(path, _copy(part))
                self._since_result.clear()
            return None
        name, (parts, structure) = self._numbered(name), tree_flatten(output)
        for place, part in enumerate(parts):
            if isinstance(part, torch.Tensor):
                parts[place] = self._record(name if part is output else f"{name}.{place}", part)
        return tree_unflatten(parts, structure) if self.outputs.follows else None

    def _numbered(self, name: str) -> str:
        self._runs[name] += 1
        return name if self._runs[name] == 1 else f"{name}#{self._runs[name]}"

    def _values_after(self, name: str) -> Any:
        """What a layer hands on. The comparison fails one that the reference lacks, or has in another shape."""
        import torch

        own, reference = self.outputs[name], self._reference.get(name)
        return own if reference is None or reference.shape != own.shape else torch.as_tensor(reference).to(own)

    def _record(self, name: str, output: Any) -> Any:
        """Gives what the model is to go on with. Both are copies, since the next layer may work in place."""
        import torch

        if name in self.outputs:
            raise ValueError(f"two outputs of the model would be named {name!r}: rename one of its modules")
        own = self.outputs[name] = _copy(output)
        self._since_result.append(name)
        reference = self._values_after(name)
        # A layer that returns its input, as a dropout does, must go on doing so: later layers may change that in place.
        if reference is own or torch.equal(own, reference):
            return output
        followed = output.clone()
        with torch.no_grad():
            parts = zip(followed.unbind(), reference, strict=True) if output.is_nested else [(followed, reference)]
            for part, values in parts:
                part.copy_(values[tuple(map(slice, part.shape))])
        return followed

    def _record_result(self, name: str, result: Any) -> None:
        import torch

        layers = {layer: self.outputs[layer] for layer in reversed(self._since_result) if layer in self.outputs}
        result = torch.view_as_real(result.resolve_conj()) if result.is_complex() else result
        # Logits or a loss that are cast to f32 are no more precise than the last layer. bf16 keeps their range.
        last = next((own for own in layers.values() if own.is_floating_point()), result)
        if result.is_floating_point() and last.element_size() < 4 <= result.element_size():
            result = result.bfloat16()
        self.outputs.results[name] = result
        for layer, own in layers.items():
            is_alike = (own.shape, own.dtype, own.device) == (result.shape, result.dtype, result.device)
            if is_alike and own.layout == result.layout == torch.strided and result.equal(self._values_after(layer)):
                self.outputs._repeats[name] = layer
                return


def _tensors(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """By their keys, so that the order of a dict plays no part."""
    if dataclasses.is_dataclass(value) and not isinstance(value, Mapping):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if is_tensor(value):
        yield path, value
    elif isinstance(value, Mapping | tuple | list):
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _tensors(f"{path}.{key}", part)


def _copy(output: Any) -> Any:
    # PyTorch's encoders nest a batch that has padding.
    return output.detach().to_padded_tensor(0) if output.is_nested else output.detach().clone()
