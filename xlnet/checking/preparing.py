"""What the reference expects of filled-in and scaled rows."""

from collections.abc import Iterator

import numpy as np

from xlnet import reference
from xlnet.calc import Array, Ref, Values, view
from xlnet.calc.entries import with_nan
from xlnet.checking.comparing import Expectation
from xlnet.nn.claims import Prepared


def of_preparation(claim: Prepared, values: Values) -> Iterator[Expectation]:
    expected = reference_preparation(claim, values)
    for name, ref in claim.statistics.items():
        yield Expectation(ref, ref.axes, getattr(expected, name))
    for table, numbers, result in claim.results:
        yield Expectation(result, result.axes, expected.apply(_rows(table, numbers, values)))


def reference_preparation(claim: Prepared, values: Values) -> reference.Preparation:
    rows = _rows(claim.basis, claim.training, values)
    if claim.method != "fixed":
        return reference.preparation(rows, claim.method, claim.scaled, claim.is_shared)
    given = {name: view(ref, ref.axes, values) for name, ref in claim.statistics.items()}
    return reference.preparation(rows, "none")._replace(**given)


def _rows(table: Ref, numbers: Ref | None, values: Values) -> Array:
    whole = with_nan(view(table, table.axes, values))
    if numbers is None:
        return whole
    places = np.nan_to_num(view(numbers, numbers.axes, values)).astype(np.intp) - 1
    return np.asarray(whole.take(places, axis=0, mode="clip"))
