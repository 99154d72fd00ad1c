"""The outputs of a PyTorch model's layers."""

import dataclasses
import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any


class Capture(dict[str, Any]):
    """Each layer's name with a copy of its output, in the order in which they ran."""

    def __init__(self) -> None:
        super().__init__()
        self.follows = False
        """Whether each layer started from a reference's values."""
        self.results: dict[str, Any] = {}
        """Copies of what the model returned. They are compared and saved too, unless they only repeat a layer."""
        self._repeated: dict[str, str | None] = {}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a safetensors file, which tells the command the order, and whether the run followed."""
        from safetensors.torch import save_file

        (tensors,) = with_results(self)
        metadata = {"ulpcmp.order": json.dumps(list(tensors)), "ulpcmp.follows": json.dumps(self.follows)}
        save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, os.fspath(path), metadata)


def with_results(*sides: Any) -> list[Any]:
    """Adds to each capture those of its results that the layers do not cover. A plain dict has a say in which."""
    captures = [side for side in sides if isinstance(side, Capture)]
    others = [side for side in sides if side is not None and not isinstance(side, Capture)]

    def is_needed(name: str) -> bool:
        if others:
            return any(isinstance(side, Mapping) and name in side for side in others)
        layers = {side._repeated.get(name) for side in captures if name in side.results}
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

    def start(self, module: object, _: object) -> None:
        self._last_started = module

    def finish(self, name: str, module: object, _: object, output: Any) -> Any:
        """A hook's None leaves the output as it is."""
        import torch
        from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

        if self._last_started is not module:
            if name == "":
                name, parts = self._numbered("(result)"), vars(output) if dataclasses.is_dataclass(output) else output
                for place, part in enumerate(filter(torch.is_tensor, tree_leaves(parts))):
                    self._record_result(f"{name}.{place}" if place else name, _copy(part))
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

        layers = [(layer, own) for layer, own in reversed(self.outputs.items()) if torch.is_tensor(own)]
        # A cast to a wider type, as of logits or a loss, makes a result no more precise than the last layer.
        last = next((own for _, own in layers if own.is_floating_point()), result)
        if result.is_floating_point() and last.element_size() < result.element_size():
            result = result.to(last.dtype)

        def kind(tensor: Any) -> object:
            return tensor.shape, tensor.dtype, tensor.device, tensor.layout

        alike = (layer for layer, own in layers if kind(own) == kind(result) and own.layout is torch.strided)
        repeated = next((layer for layer in alike if torch.equal(result, self._values_after(layer))), None)
        # A file has only the results that repeat nothing, so it must have one that repeats the wrong layer.
        theirs = self._reference._repeated if isinstance(self._reference, Capture) else {}
        self.outputs.results[name] = result
        self.outputs._repeated[name] = repeated if theirs.get(name, repeated) == repeated else None


def _copy(output: Any) -> Any:
    # PyTorch's encoders nest a batch that has padding.
    return output.detach().to_padded_tensor(0) if output.is_nested else output.detach().clone()
