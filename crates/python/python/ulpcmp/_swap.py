"""Putting the functions of `ulpcmp.testing` in the originals' places. Nothing heavy is imported for it."""

import sys
from contextlib import ExitStack
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._audit import Audit

_FUNCTIONS = {"numpy.testing": "assert_allclose", "torch.testing": "assert_close"}

audit: "Audit | None" = None
"""It gives the verdicts while the functions are swapped."""


class _Finder:
    """Swaps each function once its module is loaded, since importing PyTorch would cost every suite seconds."""

    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo

    def replace(self, module: ModuleType) -> None:
        name = _FUNCTIONS[module.__name__]
        self._undo.callback(setattr, module, name, getattr(module, name))
        setattr(module, name, getattr(import_module("ulpcmp.testing"), name))

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in _FUNCTIONS else None
        if spec is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_replace(module: ModuleType) -> None:
                execute(module)
                self.replace(module)

            loader.exec_module = execute_and_replace
        return spec


def swap(new_audit: "Audit", undo: ExitStack) -> None:
    """Until `undo` is closed."""
    global audit
    # pytest can run within a test.
    undo.callback(globals().update, audit=audit)
    audit, finder = new_audit, _Finder(undo)
    sys.meta_path.insert(0, finder)
    undo.callback(sys.meta_path.remove, finder)
    for name in _FUNCTIONS.keys() & sys.modules.keys():
        finder.replace(sys.modules[name])
