"""Dicts and sequences of arrays, taken apart entry by entry."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ._arrays import is_tensor, plain
from ._capture import Capture, with_results
from ._cuda import in_place
from ._native import Rules, Verdict
from ._operand import Operand
from ._options import FOR_EACH_ELEMENT, beside
from ._pairs import InMemory, Operands, pair
from ._pieces import Pieces
from ._remote import Remote

if TYPE_CHECKING:
    from ._dask import Chunked

Tree: TypeAlias = "Operands | Verdict | dict[Hashable, Tree]"
Source: TypeAlias = "InMemory | Chunked | Pieces"

_MOST_DEPTH = 64
_NOT_CONTAINERS = (np.ndarray, str, bytes, bytearray, memoryview)


class Call:
    """The arrays and the options of one call. A dict's entries each get their own rules from those."""

    def __init__(self, actual: Any, expected: Any, options: Mapping[str, Any]) -> None:
        self.options = dict(options)
        given = {name: self.options.pop(name) for name in FOR_EACH_ELEMENT if name in options}
        self.follows = isinstance(actual, Capture) and actual.follows
        if isinstance(actual, Capture) or isinstance(expected, Capture):
            actual, expected, given["baseline"] = with_results(actual, expected, given.get("baseline"))
        self.tree = _tree(actual, expected, given)
        self._holds_integers_equal = False
        if not isinstance(self.tree, Operands):
            # A bad option is an error even where nothing would read it. Any layer would do for that.
            layer = {"_layer": (["f32", "f32"], ())} if self.follows else {}
            rules = Rules(beside(self.options, given.get("baseline"), given.get("bounds")) | layer)
            if next(leaves(self.tree), None) is None:
                raise ValueError("there are no arrays to compare")
            has_floats = any(isinstance(leaf, Operands) and not leaf.are_integers() for leaf in leaves(self.tree))
            self._holds_integers_equal = has_floats and rules.holds_integers_equal

    def must_be_equal(self, pairs: Operands) -> bool:
        return self._holds_integers_equal and pairs.are_integers()

    def source(self, pairs: Operands, **changes: Any) -> Source:
        """`changes` replace some of the options."""
        options = beside(self.options, pairs.baseline, pairs.bounds) | changes
        if self.must_be_equal(pairs):
            pairs = pairs._replace(baseline=None, bounds=None)
            options |= {"_must_be_equal": True, "each_slice": None, "max_kl": None}
        elif self.follows and not pairs.are_integers() and (types := pairs.default_of()):
            options["_layer"] = types, pairs.shape
        if pairs.has_dask():
            from ._dask import Chunked

            return Chunked(pairs, options)
        if not pairs.has_remote():
            return InMemory(pairs, options)
        if source := in_place(pairs, options):
            return source
        pieces = Pieces(pairs, options)
        return InMemory(pairs.map(Operand.on_host), options) if pieces.extents == pairs.shape else pieces

    def passes(self, **changes: Any) -> bool:
        return all(isinstance(leaf, Operands) and self.source(leaf, **changes).passes() for leaf in leaves(self.tree))

    def passes_within(self, pairs: Operands, share: float) -> bool:
        """Whether the pairs pass under this share of their bounds, with no gate or guard."""

        def scaled(bounds: Any) -> Any:
            # An infinite bound must not become a NaN.
            with np.errstate(over="ignore", under="ignore"):
                return bounds.astype(np.float64) * max(share, math.ulp(0))

        if pairs.bounds:
            values = pairs.bounds.values
            values = values.map(scaled) if isinstance(values, Remote) else np.asanyarray(scaled(values), like=values)
            pairs = pairs._replace(bounds=Operand(values, "f64"))
        return self.source(pairs._replace(baseline=None), _share=share, check_dtype=False).passes()


def leaves(tree: Tree) -> Iterator[Operands | Verdict]:
    if isinstance(tree, dict):
        for branch in tree.values():
            yield from leaves(branch)
    else:
        yield tree


def _is_one_array(values: Sequence[Any], depth: int = 0) -> bool:
    """Whether these are numbers in rows of equal length. A tuple of several types, such as (count, loss), is not."""
    kinds = set(map(type, values))
    if all(issubclass(kind, int | float | complex | np.generic) for kind in kinds):
        are_builtin = all(issubclass(kind, int | float | complex) for kind in kinds)
        return len(kinds) <= 1 or (are_builtin and (depth > 0 or not isinstance(values, tuple)))
    are_rows = depth < _MOST_DEPTH and kinds <= {list, tuple} and len(set(map(len, values))) == 1
    return are_rows and all(_is_one_array(row, depth + 1) for row in values)


def is_container(value: Any) -> bool:
    kind = type(value)
    if issubclass(kind, _NOT_CONTAINERS) or is_tensor(value):
        return False
    return issubclass(kind, Mapping) or (issubclass(kind, Sequence) and not _is_one_array(value))


def _has_keys(value: Any) -> bool:
    return issubclass(type(value), Mapping)


def _entries(value: Any) -> Mapping[Any, Any] | None:
    """An array beside a sequence of arrays has its rows as entries."""
    if not is_container(value) and hasattr(value, "ndim"):
        value = plain(value)
    if isinstance(value, Mapping):
        return value
    has_rows = isinstance(value, Sequence) or getattr(value, "ndim", 0) > 0
    return dict(enumerate(value)) if has_rows else None


def _tree(actual: Any, expected: Any, given: dict[str, Any], depth: int = 0, are_rows: bool = False) -> Tree:
    containers = is_container(actual) + is_container(expected)
    if containers == 0:
        return pair(actual, expected, **given, are_rows=are_rows)
    if depth == _MOST_DEPTH:
        raise ValueError(f"the entries are nested more than {_MOST_DEPTH} deep")
    ours, theirs = _entries(actual), _entries(expected)
    if ours is None or theirs is None or _has_keys(actual) != _has_keys(expected):
        return Verdict.failed(f"expected is a {type(expected).__name__}, and actual a {type(actual).__name__}")
    keys, are_rows = dict.fromkeys([*theirs, *ours]), containers == 1
    options = {name: _for_each_key(name, option, keys, are_rows) for name, option in given.items()}
    branches: dict[Hashable, Tree] = {}
    for key in keys:
        if key not in ours or key not in theirs:
            branches[key] = Verdict.missing_from("expected" if key in ours else "actual")
        elif (ours[key] is None) != (theirs[key] is None):
            branches[key] = Verdict.failed("it is None on only one side")
        elif ours[key] is not None:
            try:
                own = {name: entries.get(key) for name, entries in options.items()}
                branches[key] = _tree(ours[key], theirs[key], own, depth + 1, are_rows)
            except (TypeError, ValueError) as error:
                error.add_note(f"in the entry {key!r}")
                raise
    return branches


def _for_each_key(name: str, option: Any, keys: Mapping[Any, None], are_rows: bool) -> Mapping[Any, Any]:
    """A mask, bounds or a baseline has entries like the arrays', or is the same for them all."""
    entries = _entries(option) if are_rows or is_container(option) else None
    if entries is None:
        return dict.fromkeys(keys, option)
    if entries.keys() - keys.keys() or not (_has_keys(option) or len(entries) == len(keys)):
        raise ValueError(f"{name} has the entries {list(entries)[:8]}, and the arrays {list(keys)[:8]}")
    return entries
