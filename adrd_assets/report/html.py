"""Pages as one offline HTML file."""

import base64
import math
import re
from collections.abc import Iterator
from typing import Any

import jinja2

from adrd_assets import __version__
from adrd_assets.report.page import Listing


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("adrd_assets.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"base64": lambda data: base64.b64encode(data).decode(), "headers": _headers, "rows": _rows}
    return environment.get_template(template).render(version=__version__, **values)


def _headers(listing: Listing) -> list[tuple[str, str, bool]]:
    """Each shown column's name, its title, and whether it holds numbers."""
    titles = listing.headers or {name: name.replace("_", " ").capitalize() for name in listing.table.columns}
    return [(name, title, listing.table.schema[name].is_numeric()) for name, title in titles.items()]


def _rows(listing: Listing) -> Iterator[list[tuple[str, bool]]]:
    def write(name: str, place: int, row: dict[str, Any]) -> str:
        if name in listing.hidden and listing.hidden[name][place]:
            return "†"
        cell, high = format_cell(name, row[name]), re.sub("_low$", "_high", name)
        return f"{cell} to {format_cell(high, row[high])}" if high != name and row.get(high) is not None else cell

    headers = _headers(listing)
    for place, row in enumerate(listing.table.head(listing.max_rows).iter_rows(named=True)):
        yield [(write(name, place, row), is_number) for name, _, is_number in headers]


def format_cell(column: str, value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return str(value) if "year" in column else f"{value:,}"
    if not isinstance(value, float):
        return str(value)
    if column == "p" or column.startswith("p_"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if math.isinf(value):
        return "∞"
    decimals = 0 if abs(value) >= 1000 or "days" in column else 1 if abs(value) >= 10 or "percent" in column else 2
    return f"{value:,.{decimals}f}"
