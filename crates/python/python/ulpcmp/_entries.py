"""Dicts and sequences of arrays, taken apart entry by entry."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ._native import Rules, Verdict
from ._options import FOR_EACH_ELEMENT
from ._pairs import InMemory, Pairs, pair

if TYPE_CHECKING:
    from ._dask import Chunked

Tree: TypeAlias = "Pairs | Verdict | dict[Hashable, Tree]"
Source: TypeAlias = "InMemory | Chunked"

_MOST_DEPTH = 64
_NOT_CONTAINERS = (np.ndarray, str, bytes, bytearray, memoryview)


def take_apart(actual: Any, expected: Any, options: dict[str, Any]) -> Tree:
    """Takes those options out that go with the elements."""
    beside = {name: options.pop(name) for name in FOR_EACH_ELEMENT if name in options}
    tree = _tree(actual, expected, beside, 0)
    if not isinstance(tree, Pairs):
        # A bad option is an error even where nothing would read it.
        Rules(options)
        if next(leaves(tree), None) is None:
            raise ValueError("there are no arrays to compare")
    return tree


def leaves(tree: Tree) -> Iterator[Pairs | Verdict]:
    if isinstance(tree, dict):
        for branch in tree.values():
            yield from leaves(branch)
    else:
        yield tree


def source_of(pairs: Pairs, options: dict[str, Any]) -> Source:
    if pairs.has_dask():
        from ._dask import Chunked

        return Chunked(pairs, options)
    return InMemory(pairs, options)


def _is_one_array(values: Sequence[Any], depth: int = 0) -> bool:
    """Whether these are numbers in rows of equal length."""
    kinds = set(map(type, values))
    if all(issubclass(kind, int | float | complex | np.generic) for kind in kinds):
        return True
    are_rows = depth < _MOST_DEPTH and kinds <= {list, tuple} and len(set(map(len, values))) == 1
    return are_rows and all(_is_one_array(row, depth + 1) for row in values)


def _is_container(value: Any) -> bool:
    if isinstance(value, _NOT_CONTAINERS):
        return False
    return isinstance(value, Mapping) or (isinstance(value, Sequence) and not _is_one_array(value))


def _entries(value: Any) -> Mapping[Any, Any] | None:
    """An array beside a sequence of arrays has its rows as entries."""
    if isinstance(value, Mapping):
        return value
    has_rows = isinstance(value, Sequence) or getattr(value, "ndim", 0) > 0
    return dict(enumerate(value)) if has_rows else None


def _tree(actual: Any, expected: Any, beside: dict[str, Any], depth: int) -> Tree:
    if not _is_container(actual) and not _is_container(expected):
        return pair(actual, expected, **beside)
    if depth == _MOST_DEPTH:
        raise ValueError(f"the entries are nested more than {_MOST_DEPTH} deep")
    ours, theirs = _entries(actual), _entries(expected)
    if ours is None or theirs is None or isinstance(actual, Mapping) != isinstance(expected, Mapping):
        return Verdict.failed(f"expected is a {type(expected).__name__}, and actual a {type(actual).__name__}")
    branches: dict[Hashable, Tree] = {}
    for key in dict.fromkeys([*theirs, *ours]):
        own, other = ours.get(key), theirs.get(key)
        if own is not None and other is not None:
            try:
                branches[key] = _tree(own, other, {name: _entry(of, key) for name, of in beside.items()}, depth + 1)
            except (TypeError, ValueError) as error:
                error.add_note(f"in the entry {key!r}")
                raise
        elif own is not None or other is not None or (key in ours) != (key in theirs):
            side = "actual" if other is not None or key not in ours else "expected"
            branches[key] = Verdict.failed(f"it is missing from the {side} side")
    return branches


def _entry(option: Any, key: Hashable) -> Any:
    """A mask, bounds or a baseline has entries like the arrays', or is the same for them all."""
    return (_entries(option) or {}).get(key) if _is_container(option) else option
