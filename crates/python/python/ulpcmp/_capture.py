"""The outputs of a PyTorch model's layers."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any


class Capture(dict[str, Any]):
    """Each layer's name with a copy of its output, in the order in which they ran."""

    follows = False
    """Whether each layer started from a reference's values."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a safetensors file, which tells the command the order, and whether the run followed."""
        from safetensors.torch import save_file

        metadata = {"ulpcmp.order": json.dumps(list(self)), "ulpcmp.follows": json.dumps(self.follows)}
        save_file({name: tensor.detach().contiguous() for name, tensor in self.items()}, os.fspath(path), metadata)


@contextmanager
def capture(model: Any, follow: Mapping[str, Any] | None = None) -> Iterator[Capture]:
    """Records each module of a `torch.nn.Module` that runs no other module.

    The tensors of a tuple are `name.0`, `name.1` and so on, and a module's second run is `name#2`. With `follow`,
    each output is then replaced by that of the same name there, so that each layer shows its own error alone.
    Add the model's result, which covers any code after the last of those modules:

        with capture(model) as expected:
            expected["result"] = model(x)
        with capture(port, follow=expected) as actual:
            actual["result"] = port(x)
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
        from torch.utils._pytree import tree_flatten, tree_unflatten

        if self._last_started is not module:
            return None
        self._runs[name] += 1
        if self._runs[name] > 1:
            name += f"#{self._runs[name]}"
        parts, structure = tree_flatten(output)
        for place, part in enumerate(parts):
            if isinstance(part, torch.Tensor):
                parts[place] = self._record(name if part is output else f"{name}.{place}", part)
        return tree_unflatten(parts, structure) if self.outputs.follows else None

    def _record(self, name: str, output: Any) -> Any:
        """Gives what the model is to go on with. Both are copies, since the next layer may work in place."""
        import torch

        if name in self.outputs:
            raise ValueError(f"two outputs of the model would be named {name!r}: rename one of its modules")
        # PyTorch's encoders nest a batch that has padding.
        own = self.outputs[name] = output.detach().to_padded_tensor(0) if output.is_nested else output.detach().clone()
        reference = self._reference.get(name)
        # The comparison fails a layer that the reference lacks, or has in another shape.
        if reference is None or reference.shape != own.shape:
            return output
        reference = torch.as_tensor(reference).to(own)
        # A layer that returns its input, as a dropout does, must go on doing so: later layers may change that in place.
        if torch.equal(own, reference):
            return output
        followed = output.clone()
        with torch.no_grad():
            parts = zip(followed.unbind(), reference, strict=True) if output.is_nested else [(followed, reference)]
            for part, values in parts:
                part.copy_(values[tuple(map(slice, part.shape))])
        return followed
