"""Finding the assertions of a test that check nothing, or that barely hold."""

import sys
from collections.abc import Callable
from typing import Any

import ulpcmp

CLOSE_MARGIN = 0.8

Line = tuple[str, int]


class Audit:
    """What the test that is running has asserted."""

    def __init__(self) -> None:
        self.test_file = ""
        self._passes_zeros: dict[Line, bool] = {}
        self._margins: dict[Line, float] = {}

    def passes(self, verdict: Callable[..., bool], actual: Any, expected: Any, options: dict[str, Any]) -> bool:
        """Gives the `verdict`. Most assertions take only one, since what meets a share of a tolerance meets it all."""
        line = self._line()
        if not verdict(actual, expected, options | {"_share": CLOSE_MARGIN}):
            if not verdict(actual, expected, options):
                return False
            margin = ulpcmp.compare(actual, expected, **options).margin
            self._margins[line] = max(margin, self._margins.get(line, 0))
        # A line in a loop catches zeros if any of its runs does. Against zeros, they are the right answer.
        if self._passes_zeros.get(line, True):
            zeros = _zeros_like(actual)
            passes_zeros = verdict(zeros, expected, options)
            if not passes_zeros or not verdict(zeros, expected, {"tolerance": "abs=0"}):
                self._passes_zeros[line] = passes_zeros
        return True

    def take(self) -> list[tuple[str, int, float | None]]:
        """The lines so far, each with its margin, or with None if it would pass zeros."""
        zeros = [(*line, None) for line, passes in self._passes_zeros.items() if passes]
        margins = [(*line, margin) for line, margin in self._margins.items()]
        self._passes_zeros, self._margins = {}, {}
        return [*zeros, *margins]

    def _line(self) -> Line:
        """The innermost in the test's own file, since suites wrap the assertions in helpers; or else the caller's."""
        frame: Any = sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        caller = frame
        while frame and frame.f_code.co_filename != self.test_file:
            frame = frame.f_back
        return (frame or caller).f_code.co_filename, (frame or caller).f_lineno


def _zeros_like(array: Any) -> Any:
    """They take no memory, since numpy's pages stay untouched."""
    if hasattr(array, "new_zeros"):
        return array.new_zeros(()).expand(array.shape)
    import numpy as np

    return np.zeros(array.shape, array.dtype)
