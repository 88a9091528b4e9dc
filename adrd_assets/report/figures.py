"""Drawing a section's pictures in one style, to the same bytes every time."""

import io
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from adrd_assets.report.page import Picture
from adrd_assets.report.plots import COLOURS

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    # A fixed height spares measuring every tick label to place each title.
    "axes.titley": 1.0,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "adrd",
    # A dollar sign in a user's text is not mathematics.
    "text.parse_math": False,
}


class Easel:
    """Draws each picture once, even if both copies of the report show it."""

    def __init__(self) -> None:
        self._drawn: dict[str, tuple[Picture, Figure, bytes]] = {}

    def svg(self, picture: Picture) -> bytes:
        return self._draw(picture)[2]

    def png(self, picture: Picture) -> bytes:
        return _save(self._draw(picture)[1], "png", dpi=80)

    def _draw(self, picture: Picture) -> tuple[Picture, Figure, bytes]:
        known = self._drawn.get(picture.name)
        if known is None or not known[0].table.equals(picture.table):
            figure = _lay_out(picture)
            known = self._drawn[picture.name] = (picture, figure, _save(figure, "svg", dpi=150))
        return known


def _lay_out(picture: Picture) -> Figure:
    """Leaves no layout engine on the figure: with one, even "none", every save draws it twice."""
    engine = ConstrainedLayoutEngine()
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=picture.size, layout=engine)
        picture.draw(figure, picture.table)
        engine.execute(figure)
        figure.set_layout_engine(None)
    return figure


def _save(figure: Figure, kind: str, *, dpi: int) -> bytes:
    buffer = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure.savefig(buffer, format=kind, dpi=dpi, metadata={"Date": None} if kind == "svg" else None)
    return buffer.getvalue()
