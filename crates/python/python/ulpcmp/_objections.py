"""What fails an array although its pairs may pass, and only Python can see."""

from typing import NamedTuple

from ._operand import Operand

# The bits of each significand. That of a complex type is its parts'.
_FLOAT_BITS = {"f64": 53, "c128": 53, "f32": 24, "c64": 24, "f16": 11, "bf16": 8}
_FLOAT_BITS |= {"e4m3": 4, "e4m3fnuz": 4, "e5m2": 3, "e5m2fnuz": 3, "e2m1": 2, "e8m0": 1}
# An integer counts as the most precise float of its width.
_INTEGER_BITS = {
    f"{sign}{width}": bits for sign in "iu" for width, bits in {64: 53, 32: 24, 16: 11, 8: 4, 4: 2}.items()
}
_BITS = _FLOAT_BITS | _INTEGER_BITS | {"bool": 1}


class Objections(NamedTuple):
    """An accumulator's pickle holds these fields by their order."""

    narrower_types: tuple[str, str] | None = None
    """The expected type and the actual one."""
    hidden: int = 0
    """The entries that only the actual array masks."""

    def merged(self, later: "Objections") -> "Objections":
        return Objections(self.narrower_types or later.narrower_types, self.hidden + later.hidden)

    def reasons(self) -> list[str]:
        reasons = []
        if self.narrower_types:
            expected, actual = self.narrower_types
            reasons.append(
                f"the actual array is of {actual}, which is narrower than the expected {expected}; "
                "if that is intended, give check_dtype=False or a tolerance"
            )
        if self.hidden:
            reasons.append(
                f"only the actual array masks {self.hidden} of the entries; "
                "to leave them out, mask them in the expected array too, or give mask=~actual.mask"
            )
        return reasons


def narrower_types(expected: Operand, actual: Operand) -> tuple[str, str] | None:
    """The two types, if the actual array holds floats that are less precise than the expected values."""
    theirs, ours = expected.nominal_type, actual.nominal_type
    is_float = ours in _FLOAT_BITS and actual.scaling is None
    return (theirs, ours) if is_float and expected.has_type and _BITS[ours] < _BITS[theirs] else None
