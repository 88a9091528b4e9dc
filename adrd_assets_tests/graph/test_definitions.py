import dagster as dg
import pytest

from adrd_assets.definitions import defs
from adrd_assets.graph import catalog, versions
from adrd_assets.graph.lineage import sources_of


@pytest.fixture(scope="module")
def graph():
    dg.Definitions.validate_loadable(defs)
    return defs.resolve_asset_graph()


def test_every_asset_shows_a_description_and_a_schema(graph):
    for table in catalog.producers():
        node = graph.get(dg.AssetKey(table))
        assert node.description and node.group_name != "default"
        assert all(column.description for column in node.metadata["dagster/column_schema"].columns), table


@pytest.mark.parametrize(
    ("table", "partitions", "parent"),
    [
        ("cohort", "site", "diagnoses"),
        ("note_embeddings", "site", "cohort"),
        ("aligned_embeddings", "provider", "note_embeddings"),
        ("clusters", None, "icd_embeddings"),
        ("report", None, "enrichment"),
    ],
)
def test_the_shape_of_the_graph(graph, table, partitions, parent):
    node = graph.get(dg.AssetKey(table))
    assert getattr(node.partitions_def, "name", None) == partitions
    assert dg.AssetKey(parent) in node.parent_keys


def test_text_encoding_is_in_the_gpu_pool(graph):
    assert graph.get(dg.AssetKey("note_embeddings")).pools == {"gpu"}


def test_column_lineage_names_real_columns_of_parents():
    for table, step in catalog.producers().items():
        assert set(sources_of(table)) <= set(step.outputs[table].labelled_specs()), table
        for source, column in (each for sources in sources_of(table).values() for each in sources):
            assert source in step.inputs and column in catalog.producer(source).outputs[source].labelled_specs(), (
                table,
                column,
            )


def test_each_stage_has_one_kind_of_partition_and_follows_its_parents():
    done = set()
    for stage in catalog.split_in_stages(catalog.steps_for()):
        assert len({step.per for step in stage}) == 1
        done.update(stage)
        assert all(done.issuperset(catalog.parents(step)) for step in stage)
    assert done == set(catalog.producers().values())


def test_a_steps_version_follows_the_code_it_uses_and_no_other(monkeypatch):
    def files_behind(table):
        seen = set()
        monkeypatch.setattr(versions, "_hash_file", lambda path: seen.add(path.as_posix()) or "")
        versions.code_version.__wrapped__(catalog.producer(table).function.__module__)
        return " ".join(seen)

    assert all(name in files_behind("report") for name in ("sections/outcomes.py", "report.html", "disclosure.py"))
    assert "vocabulary/data/dementia_codes.csv" in files_behind("cohort")
    assert "formats/omop.py" in files_behind("patients")
    assert "second_tier.safetensors" in files_behind("symptom_counts")
    assert "/report/" not in files_behind("symptom_counts") + files_behind("clusters")
