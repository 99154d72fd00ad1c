"""The public functions, beside the public classes, since `__init__.py` loads them all from here."""

from collections.abc import Callable
from functools import partial
from typing import Any, Unpack

from ._accumulator import Accumulator as Accumulator
from ._capture import capture as capture
from ._entries import Tree, integers_must_be_equal, leaves, passes_within, source_of, take_apart
from ._native import Rules, Verdict
from ._options import Options as Options
from ._options import follows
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
    rules: dict[str, Any] = dict(options)
    tree = take_apart(actual, expected, rules)
    # The verdict alone is quicker than the report, but not worth a second pass over a cluster.
    if isinstance(tree, Operands) and not tree.has_dask():
        source = source_of(tree, rules, False)
        if source.passes():
            return
        result = Result(source.verdict(), source)
    else:
        result = _result(tree, rules)
    if not result.passed:
        text = str(result)
        raise AssertionError(msg(text) if callable(msg) else text if msg is None else f"{msg}\n{text}")


def all_close(actual: Any, expected: Any, **options: Unpack[Options]) -> bool:
    """Whether the arrays match under `Options`. It stops at the first failure where it can.

    all_close(output, reference, tolerance="ulps=2,abs=1e-6")
    """
    rules: dict[str, Any] = dict(options)
    return _passes(take_apart(actual, expected, rules), rules)


def compare(actual: Any, expected: Any, **options: Unpack[Options]) -> Result:
    """The verdict under `Options`, with where, by how much and why the arrays differ.

    result = compare(output, reference, mask=valid)
    print(result.passed, result.norms["rel_l2"], result)
    """
    rules: dict[str, Any] = dict(options)
    return _result(take_apart(actual, expected, rules), rules)


def tightest(actual: Any, expected: Any, form: str, **options: Unpack[Options]) -> str | None:
    """The least tolerance of one form that passes, rounded up to two digits. None if none would.

    The form is "abs", "rel", "ulps", "ulp_error", or "abs_rel=:R" for the absolute part beside a relative part R.
    Of the options' own tolerance only the modifiers count. This takes up to 16 verdicts.

        tightest(output, reference, "rel")    # "rel=0.0039"
    """
    rules: dict[str, Any] = dict(options)
    tree = take_apart(actual, expected, rules)
    return Rules(rules).tightest(
        form, lambda text: _passes(tree, rules | {"tolerance": text, "rtol": None, "atol": None})
    )


def decode(data: str | bytes) -> Result:
    """The report that a device encoded: its bytes, or the line of a log that has "ULPCMP:" and their digits."""
    return Result(Verdict.decode(data.encode(errors="replace") if isinstance(data, str) else bytes(memoryview(data))))


def _passes(tree: Tree, rules: dict[str, Any]) -> bool:
    is_strict = integers_must_be_equal(tree, rules)
    return all(
        isinstance(leaf, Operands) and source_of(leaf, rules, is_strict and leaf.are_integers()).passes()
        for leaf in leaves(tree)
    )


def _result(tree: Tree, rules: dict[str, Any]) -> Result:
    is_strict = integers_must_be_equal(tree, rules)

    def of_branch(branch: Tree) -> Result:
        if isinstance(branch, dict):
            return Result({key: of_branch(twig) for key, twig in branch.items()}, follows=follows(rules))
        if isinstance(branch, Verdict):
            return Result(branch)
        must_be_equal = is_strict and branch.are_integers()
        source = source_of(branch, rules, must_be_equal)
        return Result(source.verdict(), source, must_be_equal, partial(passes_within, branch, rules, must_be_equal))

    return of_branch(tree)
