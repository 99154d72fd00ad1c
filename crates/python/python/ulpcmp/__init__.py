"""Tells whether an array matches its reference and, if not, where, by how much and why.

    ulpcmp.assert_close(actual, expected, tolerance="ulps=2,abs=1e-6")

The actual array comes first. `Options` lists the keywords that every call takes.
"""

from typing import TYPE_CHECKING

__all__ = [
    "Accumulator",
    "Options",
    "Quantized",
    "Result",
    "all_close",
    "assert_close",
    "capture",
    "compare",
    "decode",
    "tightest",
]

if TYPE_CHECKING:
    from ._api import (
        Accumulator,
        Options,
        Quantized,
        Result,
        all_close,
        assert_close,
        capture,
        compare,
        decode,
        tightest,
    )

    __version__: str
else:
    # The command and every pytest run start here too, and should not wait for numpy.
    def __getattr__(name: str) -> object:
        if name == "__version__":
            from ._native import VERSION

            return VERSION
        if name not in __all__:
            raise AttributeError(f"module 'ulpcmp' has no attribute {name!r}")
        from . import _api

        globals().update({public: getattr(_api, public) for public in __all__})
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
