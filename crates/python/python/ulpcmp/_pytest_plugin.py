"""`pytest --ulpcmp`. Every pytest run loads this file, so without the flag it does nothing."""

from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from ._audit import CLOSE_MARGIN, Audit
from ._swap import swap


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "run numpy's assert_allclose and torch's assert_close through ulpcmp, and list the weak and the close ones"
    parser.addoption("--ulpcmp", action="store_true", help=text)


# A conftest.py may import the functions by name.
@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.known_args_namespace.ulpcmp:
        audit, undo = Audit(), ExitStack()
        early_config.add_cleanup(undo.close)
        swap(audit, undo)
        early_config.pluginmanager.register(_Summary(audit))


class _Summary:
    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._passing_zeros: set[tuple[str, int]] = set()
        self._margins: dict[tuple[str, int], float] = {}

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._audit.test_file = str(item.path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: "pytest.CallInfo[None]") -> Generator[None, Any]:
        """xdist sends a report's attributes along with it."""
        outcome = yield
        if call.when == "teardown":
            outcome.get_result().ulpcmp_lines = self._audit.take()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for path, number, margin in getattr(report, "ulpcmp_lines", ()):
            if margin is None:
                self._passing_zeros.add((path, number))
            else:
                self._margins[path, number] = max(margin, self._margins.get((path, number), 0))

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        def place(path: str, number: int) -> str:
            folder = config.invocation_params.dir
            return f"{Path(path).relative_to(folder) if Path(path).is_relative_to(folder) else path}:{number}"

        lines = [f"{place(*line)}: would also pass an output of zeros" for line in sorted(self._passing_zeros)]
        lines += [f"{place(*line)}: margin {margin:.2f}" for line, margin in sorted(self._margins.items())]
        terminalreporter.section("ulpcmp")
        for line in lines or [
            f"No assertion is too loose to catch a missing output, or uses over {CLOSE_MARGIN:.0%} of its tolerance."
        ]:
            terminalreporter.write_line(line)
