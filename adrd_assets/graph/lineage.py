"""Which columns each column is made from."""

from functools import cache
from pathlib import Path

import yaml

from adrd_assets import schemas
from adrd_assets.graph import catalog
from adrd_assets.schemas.base import VECTOR_LABEL

Sources = dict[str, list[tuple[str, str]]]


def sources_of(table: str) -> Sources:
    """A column comes from the sources in `schemas/lineage.yaml`, or else from its namesakes in the step's inputs."""
    step = catalog.producer(table)
    inputs = {name: catalog.producer(name).outputs[name].polars_schema() for name in step.needs.tables}
    namesakes = {
        name: [(other, name) for other, columns in inputs.items() if name in columns]
        for name in step.outputs[table].polars_schema()
    }
    return {name: sources for name, sources in namesakes.items() if sources} | _read_declared().get(table, {})


@cache
def _read_declared() -> dict[str, Sources]:
    def label(column: str) -> str:
        return VECTOR_LABEL if column == "v" else column

    declared = yaml.safe_load(Path(schemas.__file__).with_name("lineage.yaml").read_bytes())
    return {
        table: {
            label(name): [(each.split(".")[0], label(each.split(".")[1])) for each in sources.split()]
            for names, sources in columns.items()
            for name in names.split()
        }
        for table, columns in declared.items()
    }
