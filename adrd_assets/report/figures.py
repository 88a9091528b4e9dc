"""Drawing a section's pictures in one style, to the same bytes every time."""

import io
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from adrd_assets.report.page import Picture
from adrd_assets.report.plots import COLOURS

_DPI = 100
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
    # Browsers set the SVG's text unhinted, and hinting is slow.
    "text.hinting": "no_hinting",
    # A dollar sign in a user's text is not mathematics.
    "text.parse_math": False,
}


class Easel:
    """Draws each picture once, even if both copies of the report show it."""

    def __init__(self) -> None:
        self._drawn: dict[str, tuple[Picture, bytes]] = {}
        # A renderer remembers the sizes of text that it has measured, so one serves every layout.
        self._ruler = RendererAgg(1, 1, _DPI)

    def svg(self, picture: Picture) -> bytes:
        known = self._drawn.get(picture.name)
        if known is None or not known[0].table.equals(picture.table):
            self._draw(picture)
        return self._drawn[picture.name][1]

    def png(self, picture: Picture) -> bytes:
        """Ask for this first, and the SVG comes from the same layout."""
        return _save(self._draw(picture), "png", dpi=80)

    def _draw(self, picture: Picture) -> Figure:
        with matplotlib.rc_context(_STYLE):
            figure = Figure(figsize=picture.size, dpi=_DPI, layout=(engine := ConstrainedLayoutEngine()))
            _Measuring(figure, self._ruler)
            picture.draw(figure, picture.table)
            for axes in figure.axes:
                _spare_measuring(axes)
            engine.execute(figure)
            # With an engine, even "none", every save would draw the figure twice.
            figure.set_layout_engine(None)
        self._drawn[picture.name] = (picture, _save(figure, "svg", dpi=150))
        return figure


class _Measuring(FigureCanvasBase):
    """A canvas that only lays out. Saving switches to the format's own."""

    def __init__(self, figure: Figure, ruler: RendererAgg) -> None:
        super().__init__(figure)
        self._ruler = ruler

    def get_renderer(self) -> RendererAgg:
        return self._ruler


def _spare_measuring(axes: Axes) -> None:
    """Spines and axis labels, even empty ones, each measure all the ticks again unless told not to."""
    axes.spines[:].set_in_layout(False)
    for axis in (axes.xaxis, axes.yaxis):
        if not axis.get_label_text():
            axis.set_label_coords(0.5, 0.5)


def _save(figure: Figure, kind: str, *, dpi: int) -> bytes:
    buffer = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure.savefig(buffer, format=kind, dpi=dpi, metadata={"Date": None} if kind == "svg" else None)
    return buffer.getvalue()
