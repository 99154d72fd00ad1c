"""What a comparison found."""

import json
import math
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn, cast

from ._entries import Call, Source
from ._native import Run, Verdict
from ._pairs import Histogram, Operands

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ArraysChanged(RuntimeError):
    pass


class Result:
    """The verdict, which is `passed` and `bool(result)`, and what lies behind it.

    Findings and results for each element are worked out from the arrays when they are first asked for, and
    raise RuntimeError if arrays in memory no longer give the same report. A figure raises ValueError where
    nothing was compared.
    """

    def __init__(
        self,
        verdict: "Verdict | dict[Hashable, Result]",
        source: "Source | None" = None,
        call: Call | None = None,
        pairs: Operands | None = None,
    ) -> None:
        self._own = verdict
        self._source = source
        self._call = call
        self._pairs = pairs
        self._lacks_findings = source is not None

    @property
    def passed(self) -> bool:
        return all(self._own.values()) if isinstance(self._own, dict) else self._own.passed

    def __bool__(self) -> bool:
        return self.passed

    @property
    def entries(self) -> Mapping[Any, "Result"]:
        """The result for each key or index, if dicts or sequences of arrays were compared."""
        return dict(self._own) if isinstance(self._own, dict) else {}

    @property
    def compared(self) -> int:
        """The pairs that no mask left out."""
        return int(self._value("compared"))

    @property
    def failures(self) -> int:
        """The pairs beyond the tolerance. This is no verdict: a gate or a guard may fail without any."""
        return int(self._value("failures"))

    @property
    def first_failure(self) -> dict[str, Any] | None:
        """Its index, coordinates and values, as in `to_dict`."""
        first: dict[str, Any] | None = self._value("first_failure")
        return first

    @property
    def norms(self) -> dict[str, float] | None:
        """rel_l2, snr_db, cosine and the others of `to_dict`, as floats. None without a finite pair."""
        norms = self._value("norms")
        return norms and {name: float(figure) for name, figure in norms.items()}

    @cached_property
    def margin(self) -> float:
        """The share of its allowance that the worst pair uses: 0 for equal arrays, and above 1 after a failure.

        A gate's share counts if it fails, or if the pairs have no bound. It takes up to 22 verdicts.
        """
        if isinstance(self._own, dict):
            return max((entry.margin for entry in self._own.values()), default=0)
        if not self._own.is_compared:
            return math.inf
        self._arrays()
        assert self._call is not None and self._pairs is not None
        return self._own.margin(partial(self._call.passes_within, self._pairs))

    @property
    def findings(self) -> list[dict[str, Any]]:
        """What kind of bug the failures look like, best first, as in `to_dict`."""
        self._diagnose()
        return list(self._value("findings"))

    def failure_mask(self) -> Any:
        """An array of bools, True where a pair fails. It is a Dask array if those were compared."""
        return self._arrays().failure_mask()

    def step_distances(self) -> Any:
        """Each pair's distance in steps of the actual type, as uint64: 2**64 - 1 if it fails on a NaN or infinity."""
        return self._arrays().step_distances()

    def histogram(self) -> Histogram:
        """The count of finite pairs for each range of step distances, and the count of the other pairs."""
        return self._arrays().histogram()

    def plot(self, axes: tuple[int, int] | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draws the largest errors over two axes, by default those of the findings, with matplotlib.

        For a dict or a sequence, it draws each entry's error against its depth.
        """
        from ._plot import plot, plot_depth

        if isinstance(self._own, dict):
            return plot_depth(json.loads(self._so_far().json()), ax)
        arrays = self._arrays()
        part, origin = arrays.part_to_examine(self._verdict())
        if axes is None and not part.is_flattened and part.shape:
            self._diagnose()
            down, across = self._verdict().map_axes(arrays.shape)
            axes = down, across
        ax = plot(part, origin, axes, ax)
        if part.shape != arrays.shape:
            ax.set_title(f"only the chunk of shape {part.shape} at {origin}")
        return ax

    def to_dict(self) -> dict[str, Any]:
        """The result as the command's --json gives it."""
        for _, leaf in self._leaves():
            leaf._diagnose()
        return dict(json.loads(self._so_far().json()))

    def __str__(self) -> str:
        changed = ""
        for _, leaf in self._leaves():
            try:
                if leaf is self or not leaf.passed:
                    leaf._diagnose()
            except ArraysChanged as error:
                changed = f"\n  (no diagnosis: {error})"
        return f"{self._so_far()}{changed}"

    def __repr__(self) -> str:
        return f"<ulpcmp.Result {str(self._so_far()).splitlines()[0]}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Result holds its arrays, and does not pickle: send its to_dict()")

    def _so_far(self) -> Verdict | Run:
        """With only what has been worked out."""
        if not isinstance(self._own, dict):
            return self._own
        call = cast(Call, self._call)
        rows = [
            (_name(path), cast(Verdict, leaf._own), leaf._pairs is not None and call.must_be_equal(leaf._pairs))
            for path, leaf in self._leaves()
        ]
        return Run(rows, call.follows)

    def _leaves(self, path: tuple[Hashable, ...] = ()) -> Iterator[tuple[tuple[Hashable, ...], "Result"]]:
        if isinstance(self._own, dict):
            for key, entry in self._own.items():
                yield from entry._leaves((*path, key))
        else:
            yield path, self

    def _verdict(self) -> Verdict:
        if isinstance(self._own, dict):
            raise ValueError("this is the result of several arrays: ask one of its `entries`")
        self._own.require_compared()
        return self._own

    def _value(self, key: str) -> Any:
        return json.loads(self._verdict().json())[key]

    def _diagnose(self) -> None:
        if self._lacks_findings:
            verdict = self._verdict()
            part, origin = self._arrays().part_to_examine(verdict)
            self._own, self._lacks_findings = part.job.with_findings(verdict, origin), False

    def _arrays(self) -> Source:
        verdict = self._verdict()
        if self._source is None:
            raise ValueError("this result has no arrays: it was accumulated or decoded")
        if not self._source.still_gives(verdict):
            raise ArraysChanged("the arrays have changed since they were compared")
        return self._source


def _name(path: tuple[Hashable, ...]) -> str:
    """A key may have lone surrogates, as a file's name can, which Rust's text cannot."""
    return ".".join(map(str, path)).encode(errors="backslashreplace").decode()
