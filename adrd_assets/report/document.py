"""Written pages as the files of a report."""

from typing import Any

import numpy as np
import polars as pl

from adrd_assets.report.figures import Easel
from adrd_assets.report.html import render
from adrd_assets.report.page import Listing, Page, Picture, reconcile_flows
from adrd_assets.report.spreadsheets import defuse_formulas


def bind(pages: list[Page], easel: Easel, *, is_private: bool, **heading: Any) -> dict[str, bytes]:
    """Each file by its path in the study folder. The report comes last, after all that it links to."""
    reconcile_flows(pages)
    pages = [page for page in pages if page.blocks]
    files = {}
    for block in (block for page in pages for block in page.blocks):
        if isinstance(block, Picture) and block.is_private == is_private:
            files[f"{'private' if is_private else 'results'}/figures/{block.name}.svg"] = easel.svg(block)
        elif isinstance(block, Listing) and not is_private:
            files[f"results/tables/{block.name}.csv"] = _write_csv(block)
    html = render("report.html", pages=pages, svg=easel.svg, is_private=is_private, **heading)
    return files | {f"{'private' if is_private else 'results'}/report.html": html.encode()}


def _write_csv(listing: Listing) -> bytes:
    table = defuse_formulas(listing.table)
    if listing.hidden:
        table = table.with_columns(pl.Series("is_suppressed", np.logical_or.reduce(list(listing.hidden.values()))))
    return table.write_csv().encode()
