"""An exercise's curves: visible examples whose values are drawn."""

import math
from typing import Any

import numpy as np

from mlgrader.questions.results import Plot
from mlgrader.selfcheck.examples import EXAMPLE_COMPARISON

_MAX_POINTS = 200
FORM = f"a dict of x and then each y, all of 2 to {_MAX_POINTS} finite numbers"


def plots(expected: Any, got: Any) -> list[Plot] | None:
    """Plot each series that differs, or return None if they cannot be drawn. Only numbers are taken from `got`."""
    wanted, given = _series(expected), _series(got)
    if not wanted or not given or list(wanted) != list(given) or not np.isfinite(list(wanted.values())).all():
        return None
    x, *names = wanted
    if given[x] != wanted[x]:
        return None
    return [
        Plot(x, name, wanted[x], wanted[name], [y if math.isfinite(y) else None for y in given[name]])
        for name in names
        if EXAMPLE_COMPARISON.difference(given[name], wanted[name])
    ]


def _series(value: Any) -> dict[str, list[float]] | None:
    if not isinstance(value, dict):
        return None
    try:
        table = np.array(list(value.values()))
    except (ValueError, TypeError):
        return None
    if table.dtype.kind not in "biuf" or table.ndim != 2 or len(table) < 2 or not 2 <= table.shape[1] <= _MAX_POINTS:
        return None
    return dict(zip(map(str, value), table.astype(float).tolist()))
