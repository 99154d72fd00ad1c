"""Putting the functions of `ulpcmp.testing` in the originals' places. Nothing heavy is imported for it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._audit import Audit

_FUNCTIONS = {"numpy.testing": "assert_allclose", "torch.testing": "assert_close"}
_originals: dict[str, Callable[..., Any]] = {}

audit: "Audit | None" = None
"""It gives the verdicts while the functions are swapped."""


def original(module: str) -> Callable[..., Any]:
    # The import may itself swap the function.
    found = getattr(sys.modules.get(module) or import_module(module), _FUNCTIONS[module])
    return _originals.get(module, found)


def _replace(module: ModuleType) -> None:
    name = _FUNCTIONS[module.__name__]
    _originals.setdefault(module.__name__, getattr(module, name))
    setattr(module, name, getattr(import_module("ulpcmp.testing"), name))


class _Finder:
    """Swaps each function once its module is loaded, since importing PyTorch would cost every suite seconds."""

    @staticmethod
    def find_spec(name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in _FUNCTIONS else None
        if spec is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_replace(module: ModuleType) -> None:
                execute(module)
                _replace(module)

            loader.exec_module = execute_and_replace
        return spec


@contextmanager
def swapped(new_audit: "Audit") -> Iterator[None]:
    global audit
    # pytest can run within a test.
    outer, audit, finder = audit, new_audit, _Finder()
    sys.meta_path.insert(0, finder)
    try:
        for name in _FUNCTIONS.keys() & sys.modules.keys():
            _replace(sys.modules[name])
        yield
    finally:
        sys.meta_path.remove(finder)
        audit = outer
        while _originals and outer is None:
            name, function = _originals.popitem()
            setattr(sys.modules[name], _FUNCTIONS[name], function)
