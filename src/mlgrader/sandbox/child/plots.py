"""Figures as the inline backend shows them, for a third less work."""

import contextlib
import functools
import io
from collections.abc import Iterator
from typing import Any

import numpy as np

_PADDING_INCHES = 0.1
_QUICK_PNG: dict[str, Any] = {"compress_level": 1}


def draw_figures_once(shell: Any) -> None:
    from matplotlib.figure import Figure

    shell.display_formatter.formatters["image/png"].for_type(Figure, png)


def png(figure: Any) -> bytes | None:
    """Render a figure, cropped. matplotlib would first draw it unseen, which only one with a layout engine needs."""
    if not figure.axes and not figure.lines:
        return None
    if figure.get_layout_engine():
        return _printed(figure, "tight")
    with _ticks_placed_once(figure):
        box = figure.get_tightbbox()
        fits = all(figure.bbox_inches.contains(*corner) for corner in box.corners())
        is_animated = any(artist.get_animated() for part in (figure, *figure.axes) for artist in part.get_children())
        crop = _cut_out if fits and not is_animated and hasattr(figure.canvas, "buffer_rgba") else _printed
        return crop(figure, box.padded(_PADDING_INCHES))


def _printed(figure: Any, box: Any) -> bytes:
    picture = io.BytesIO()
    figure.canvas.print_figure(picture, format="png", dpi=figure.dpi, bbox_inches=box, pil_kwargs=dict(_QUICK_PNG))
    return picture.getvalue()


def _cut_out(figure: Any, box: Any) -> bytes:
    """Draw the figure on its own canvas, where the texts are measured already, and crop it to the box."""
    from PIL import Image

    figure.canvas.draw()
    whole = Image.fromarray(np.asarray(figure.canvas.buffer_rgba()))
    left, bottom, right, top = box.intersection(box, figure.bbox_inches).extents * figure.dpi
    picture = io.BytesIO()
    whole.crop((left, whole.height - top, right, whole.height - bottom)).save(picture, "png", **_QUICK_PNG)
    return picture.getvalue()


@contextlib.contextmanager
def _ticks_placed_once(figure: Any) -> Iterator[None]:
    """Cache each axis's ticks. matplotlib works them out eleven times for one picture, though nothing changes."""
    plain = [axes for axes in figure.axes if axes.name == "rectilinear" and axes.get_aspect() == "auto"]
    placed = [axis for axes in plain for axis in (axes.xaxis, axes.yaxis) if hasattr(axis, "_update_ticks")]
    for axis in placed:
        axis._update_ticks = functools.cache(axis._update_ticks)
    try:
        yield
    finally:
        for axis in placed:
            del axis._update_ticks
