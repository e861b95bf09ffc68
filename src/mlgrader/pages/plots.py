"""Where a plot's lines and ticks go, and what it shows in words."""

import math
from dataclasses import dataclass
from itertools import groupby

from mlgrader.language import _
from mlgrader.questions.results import Plot

WIDTH, HEIGHT = 280, 150
_REACH = 2
"""How many times the expected range the student's curve may add on each side, before it is cut off."""


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    start: float
    end: float

    def place(self, value: float) -> float:
        share = min(max((value - self.low) / (self.high - self.low), -100), 100)
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        least = (self.high - self.low) / 6
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self.place(count * step), _number(count * step)) for count in counts]


class Drawing:
    width, height = WIDTH, HEIGHT

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        low, high = _range(plot.expected)
        reach = _REACH * (high - low)
        near = [min(max(y, low - reach), high + reach) for y in plot.got if y is not None]
        self.x = Axis(*_range(plot.x), 0, WIDTH)
        self.y = Axis(*_range([*plot.expected, *near]), HEIGHT, 0)
        self.expected, self.got = self._path(list(plot.expected)), self._path(plot.got)

    @property
    def description(self) -> str:
        plot = self._plot
        points = list(zip(plot.x, plot.expected, plot.got))
        x, expected, got = max(points, key=lambda point: math.inf if point[2] is None else abs(point[1] - point[2]))
        course = _("As `{x}` goes from {left} to {right}, `{y}` should start at {first} and end at {last}.")
        gap = _("Yours is furthest off at {place}, where it gives {got} in place of {expected}.")
        if got is None:
            gap = _("Yours first gives NaN or infinity at {place}, in place of {expected}.")
        numbers = {"left": plot.x[0], "right": plot.x[-1], "first": plot.expected[0], "last": plot.expected[-1]}
        numbers |= {"place": x, "expected": expected, "got": got or 0}
        digits = 6 if _number(expected) == _number(got or 0) else 3
        words = {name: _number(number, digits) for name, number in numbers.items()}
        return f"{course} {gap}".format(x=plot.x_name, y=plot.y_name, **words)

    def _path(self, values: list[float | None]) -> str:
        """Make an SVG path, which breaks where a value is missing. `h0` makes a dot of a point that stands alone."""
        places = ["" if y is None else f"{self.x.place(x):g},{self.y.place(y):g}" for x, y in zip(self._plot.x, values)]
        return "".join(f"M{' '.join(run)}h0" for is_drawn, run in groupby(places, bool) if is_drawn)


def _range(values: list[float]) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = max(abs(low), 1) / 2 if math.isclose(low, high, rel_tol=1e-3, abs_tol=1e-9) else (high - low) / 25
    return low - margin, high + margin


def _number(value: float, digits: int = 3) -> str:
    text = f"{value:.0f}" if 10**digits <= abs(value) < 1e6 else f"{round(value, 9) + 0.0:.{digits}g}"
    return text.replace("-", "−")
