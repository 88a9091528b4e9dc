"""What Dagster's UI shows about a table. It never shows a row."""

import base64
from typing import Any

import dagster as dg

from adrd_assets.graph import catalog
from adrd_assets.graph.lineage import sources_of
from adrd_assets.graph.study import Study
from adrd_assets.graph.validation import count_rows
from adrd_assets.report.disclosure import disclose_metrics, format_count, is_small
from adrd_assets.schemas.base import Table
from resources.table_store import Record


def describe_columns(schema: type[Table]) -> dict[str, Any]:
    model = schema.to_schema()
    columns = [
        dg.TableColumn(
            name,
            str(spec.dtype),
            spec.description,
            dg.TableColumnConstraints(nullable=spec.nullable, other=[str(rule.error) for rule in spec.checks]),
        )
        for name, spec in schema.labelled_specs().items()
    ]
    constraints = dg.TableConstraints([f"unique by {', '.join(model.unique)}"] if model.unique else [])
    lineage = {
        name: [dg.TableColumnDep(dg.AssetKey(table), column) for table, column in sources]
        for name, sources in sources_of(schema.table_name()).items()
    }
    return {
        "pandera_model": f"{schema.__module__}.{schema.__name__}",
        "dagster/column_schema": dg.TableSchema(columns, constraints),
    } | ({"dagster/column_lineage": dg.TableColumnLineage(lineage)} if lineage else {})


def describe_result(table: str, record: Record, study: Study) -> dict[str, Any]:
    n_rows = count_rows(study.store.scan(table, [record.partition]))
    min_cell = study.settings.privacy.min_cell
    rows = {"rows": format_count(n_rows, min_cell)} if is_small(n_rows, min_cell) else {"dagster/row_count": n_rows}
    extras = {"why_absent": record.why_absent, "remarks": " ".join(record.remarks)}
    is_first = table == next(iter(catalog.producer(table).outputs))
    return (
        rows
        | {key: text for key, text in extras.items() if text}
        | (disclose_metrics(record.metrics, min_cell) | record.models if is_first else {})
    )


def describe_plot(png: bytes) -> dict[str, Any]:
    return {"plot": dg.MetadataValue.md(f"![plot](data:image/png;base64,{base64.b64encode(png).decode()})")}
