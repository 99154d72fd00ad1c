"""The public functions, beside the public classes, since `__init__.py` loads them all from here."""

from collections.abc import Callable
from typing import Any, Unpack

from ._accumulator import Accumulator as Accumulator
from ._capture import capture as capture
from ._entries import Call, Tree
from ._native import Rules, Verdict
from ._options import FOR_EACH_ELEMENT
from ._options import Options as Options
from ._pairs import Operands
from ._quantized import Quantized as Quantized
from ._result import Result as Result


def assert_close(
    actual: Any, expected: Any, *, msg: str | Callable[[str], str] | None = None, **options: Unpack[Options]
) -> None:
    """Raises AssertionError, with the report and the diagnosis, unless the arrays match under `Options`.

    `msg` goes before that text or, if it is a function, makes the message from it.

        assert_close(output, reference, rtol=1e-3, atol=1e-5)
    """
    __tracebackhide__ = True
    call = Call(actual, expected, options)
    # The verdict alone is quicker than the report, but not worth a second pass over a cluster.
    if isinstance(call.tree, Operands) and not call.tree.has_dask():
        source = call.source(call.tree)
        if source.passes():
            return
        result = Result(source.verdict(), source)
    else:
        result = _result(call, call.tree)
    if not result.passed:
        text = str(result)
        raise AssertionError(msg(text) if callable(msg) else text if msg is None else f"{msg}\n{text}")


def all_close(actual: Any, expected: Any, **options: Unpack[Options]) -> bool:
    """Whether the arrays match under `Options`. It stops at the first failure where it can.

    all_close(output, reference, tolerance="ulps=2,abs=1e-6")
    """
    return Call(actual, expected, options).passes()


def compare(actual: Any, expected: Any, **options: Unpack[Options]) -> Result:
    """The verdict under `Options`, with where, by how much and why the arrays differ.

    result = compare(output, reference, mask=valid)
    print(result.passed, result.norms["rel_l2"], result)
    """
    call = Call(actual, expected, options)
    return _result(call, call.tree)


def tightest(actual: Any, expected: Any, form: str, **options: Unpack[Options]) -> str | None:
    """The least tolerance of one form that passes, rounded up to two digits. None if none would.

    The form is "abs", "rel", "ulps", "ulp_error", or "abs_rel=:R" for the absolute part beside a relative part R.
    Of the options' own tolerance only the modifiers count. This takes up to 16 verdicts.

        tightest(output, reference, "rel")    # "rel=0.0039"
    """
    rules = Rules({name: value for name, value in options.items() if name not in FOR_EACH_ELEMENT})
    call = Call(actual, expected, {**options, "tolerance": "abs=0", "rtol": None, "atol": None})
    return rules.tightest(form, lambda text: call.passes(tolerance=text))


def decode(data: str | bytes) -> Result:
    """The report that a device encoded: its bytes, or the line of a log that has "ULPCMP:" and their digits."""
    return Result(Verdict.decode(data.encode(errors="replace") if isinstance(data, str) else bytes(memoryview(data))))


def _result(call: Call, branch: Tree) -> Result:
    if isinstance(branch, dict):
        return Result({key: _result(call, twig) for key, twig in branch.items()}, call=call)
    if isinstance(branch, Verdict):
        return Result(branch)
    source = call.source(branch)
    return Result(source.verdict(), source, call, branch)
