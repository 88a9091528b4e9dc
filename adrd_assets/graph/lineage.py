"""Which columns each column is made from."""

from adrd_assets.graph import catalog


def sources_of(table: str) -> dict[str, list[tuple[str, str]]]:
    """A column comes from the sources that its schema declares, or else from its namesakes in the step's inputs."""
    step = catalog.producer(table)
    inputs = {name: catalog.producer(name).outputs[name].to_schema().columns for name in step.needs.tables}
    sources = {}
    for name, spec in step.outputs[table].to_schema().columns.items():
        declared = [(source.split(".")[0], source.split(".")[1]) for source in (spec.metadata or {}).get("sources", ())]
        namesakes = [(other, name) for other, columns in inputs.items() if name in columns and not spec.regex]
        if declared or namesakes:
            sources[name] = declared or namesakes
    return sources
