from datetime import date, timedelta

import polars as pl
import pytest

from adrd_assets.assets import decline as steps
from adrd_assets.assets import decline_models as models
from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Needs, Run
from adrd_assets.report.page import Listing, Page
from adrd_assets.report.sections.decline import decline_section
from adrd_assets.schemas import canonical
from adrd_assets.schemas import decline as tables
from adrd_assets.settings.decline import DeclineLabelSettings, DeclineSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.sections import HeaderSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from adrd_assets.simulate.hospital import simulate
from adrd_assets.text.labels import is_held_out
from resources import labels
from resources.device import Device
from resources.study_folder import StudyFolder
from resources.text_cache import TextCache

DAY = date(2020, 6, 1)
CONCERN = "HPI: His wife reports progressive memory loss over the past year."


def as_table(schema, rows):
    given = pl.DataFrame(rows).with_columns(site=pl.lit("a")) if len(rows) else schema.blank()
    return pl.concat([schema.blank(), given], how="diagonal_relaxed").select(*schema.polars_schema())


class Site:
    """Calls each step with the tables and settings that its signature names."""

    def __init__(self, folder, patients, diagnoses, notes):
        self.run = Run(StudyFolder(folder), folder, TextCache(folder / "cache.sqlite"))
        coded = as_table(canonical.Diagnoses, diagnoses)
        self.given = {
            "patients": as_table(canonical.Patients, patients),
            "diagnoses": coded.with_columns(clean_code=pl.col("code").str.replace(".", "", literal=True)),
            "notes": as_table(canonical.Notes, notes),
            "encounters": canonical.Encounters.blank(),
            "code_maps": canonical.CodeMaps.blank(),
            "settings": DeclineSettings(),
            "labelling": DeclineLabelSettings(),
            "headers": HeaderSettings(),
            "vocabulary": VocabularySettings(),
            "privacy": PrivacySettings(),
            "decline_network": tables.DeclineNetwork.blank(),
        } | {"site": "a", "seed": 0, "device": Device("cpu"), "run": self.run}

    def do(self, *wanted, **changed):
        self.given |= changed
        for step in wanted:
            needs = step.needs
            arguments = {name: self.given[name] for name in (*needs.tables, *needs.sections, *needs.others)}
            result = step(**arguments | {name: arguments[name].lazy() for name, lazy in needs.tables.items() if lazy})
            for (name, schema), frame in zip(
                step.outputs.items(), result if isinstance(result, tuple) else [result], strict=True
            ):
                self.given[name] = schema.validate(frame.select(*schema.polars_schema()).cast(schema.polars_schema()))
        return self.given


def make_site(folder, people):
    """`people` maps an id to its (code, days from DAY) and its (text, days from DAY)."""
    patients = [{"patient_id": name, "birth_year": 1980 if name == "young" else 1945} for name in people]
    patients = [each | {"death_date": DAY if each["patient_id"] == "dead" else None} for each in patients]
    diagnoses = [
        {"patient_id": name, "code": code, "system": "ICD10CM", "date": DAY + timedelta(day)}
        for name, (codes, _) in people.items()
        for code, day in codes
    ]
    notes = [
        {"patient_id": name, "note_id": f"{name}{number}", "text": text, "date": DAY + timedelta(day)}
        for name, (_, texts) in people.items()
        for number, (text, day) in enumerate(texts)
    ]
    return Site(folder, patients, diagnoses, notes)


def make_simulated(folder, **options):
    made = simulate(patients=250, seed=5, site="a", mci_share=0.6, uncoded_share=0.3, **options)
    patients, diagnoses, notes = (made.tables[name] for name in ("patients", "diagnoses", "notes"))
    return Site(folder, patients.select("patient_id", "birth_date"), diagnoses, notes), made.truth


def test_who_enters_the_cohort_and_which_notes_count(tmp_path):
    mci = [("G31.84", 0), ("G31.84", 300)]
    site = make_site(
        tmp_path,
        {
            "early": (mci, [(CONCERN, -1462), (CONCERN, -1461), (CONCERN, -5)]),
            "same day": (mci, [("HPI: Sore knee.", -9), (CONCERN, 0), (CONCERN, 20)]),
            "other code": ([("F06.70", 0)], [(CONCERN, -9)]),
            "young": (mci, [(CONCERN, -9)]),
            "demented": ([*mci, ("G30.9", -1)], [(CONCERN, -9)]),
            "no notes": (mci, [(CONCERN, 0)]),
            "no code": ([("I10", 0)], [(CONCERN, -9)]),
        },
    )
    done = site.do(steps.decline_cohort, models.decline_model, steps.cognitive_decline)
    assert done["decline_cohort_flow"]["n_excluded"].to_list() == [0, 1, 1, 1, 1]
    found = done["cognitive_decline"]["patient_id", "lead_days", "n_evidence_notes"].rows()
    assert found == [("early", 1461, 2), ("other code", 9, 1), ("same day", None, 0)]
    done = site.do(steps.decline_cohort, steps.cognitive_decline, settings=DeclineSettings(**DeclineSettings.PAPER))
    assert done["cognitive_decline"]["patient_id"].to_list() == ["demented", "early", "same day"]
    assert "too few labels" in site.run.remarks[0]


@pytest.mark.parametrize("lead_days", [200, 700])
def test_a_planted_lead_is_recovered_and_a_second_run_reads_nothing(tmp_path, lead_days):
    site, truth = make_simulated(tmp_path, lead_days=lead_days)
    found = site.do(steps.decline_cohort, models.decline_model, steps.cognitive_decline)["cognitive_decline"]
    both = found.join(truth, on="patient_id")
    assert both["lead_days_right"].count() > 50
    assert both["first_evidence_date"].eq_missing(both["first_evidence_date_right"]).all()
    n_read = site.run.cache.n_encoded
    assert site.do(steps.cognitive_decline, notes=site.given["notes"].reverse())["cognitive_decline"].equals(found)
    assert site.run.cache.n_encoded == n_read


def test_the_sets_share_no_patient_and_set_one_goes_round_the_patients(tmp_path):
    note = "HPI: Mild cough.\nEXAM: Normal speech.\nMEDICATIONS: Aspirin."
    people = {f"p{n}": ([("G31.84", 0)], [(note, -day) for day in range(1, 40 if n == 1 else 3)]) for n in range(40)}
    site = make_site(tmp_path, people)
    n_training = sum(not is_held_out("a", name) for name in people)
    labelling = DeclineLabelSettings(set_one_size=2 * n_training, set_two_size=20)
    drawn = site.do(steps.decline_cohort, models.section_queue, labelling=labelling)["section_queue"]
    first, second = drawn.filter(set="I"), drawn.filter(set="II")
    assert not set(first["patient_id"]) & set(second["patient_id"])
    assert first.n_unique(["patient_id", "kind"]) == first.height == 2 * n_training
    assert set(first["text"]) == {"HPI: Mild cough.", "EXAM: Normal speech."}
    assert second.height == 20 and "MEDICATIONS: Aspirin." in second["text"]
    again = site.do(steps.decline_cohort, models.section_queue, notes=site.given["notes"].reverse())
    assert again["section_queue"].equals(drawn)


def test_the_screening_list(tmp_path):
    normal = [(f"EXAM: Memory is intact at visit {day}.", -day) for day in range(1, 300)]
    slip = ("HPI: She does not remember much about her appointments.", -150)
    site = make_site(
        tmp_path,
        {
            "<b>": ([], [("HPI: <script>x</script> She has progressive memory loss.", 0)]),
            "late concern": ([], [*((text, day - 900) for text, day in normal[:8]), (CONCERN, 0)]),
            "thick": ([], [*normal, ("HPI: Some forgetfulness.", -150), slip]),
            "thin": ([], [("HPI: Some forgetfulness.", -150)]),
            "copied": ([], [("HPI: Some forgetfulness.", -day) for day in range(200)]),
            "coded": ([("G31.84", 900)], [(CONCERN, 0)]),
            "young": ([], [(CONCERN, 0)]),
            "dead": ([], [(CONCERN, 0)]),
        },
    )
    done = site.do(models.decline_model, steps.decline_screening)
    scores = dict(done["decline_screening"]["patient_id", "score"].rows())
    assert set(scores) == {"<b>", "late concern", "thin", "copied"}
    assert scores["copied"] == scores["thin"]
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert done["decline_screening_totals"].row(0) == ("a", 5, 4)
    (path,) = site.run.published
    page = path.read_text()
    assert path.is_relative_to(tmp_path / "private") and "research aid" in page
    assert "<mark>memory loss</mark>" in page and "<script>" not in page and "<b>" not in page
    site.do(steps.decline_screening, patients=done["patients"].filter(patient_id="thick"))
    assert "late concern" not in path.read_text()
    with pytest.raises(Unavailable):
        site.do(steps.decline_screening, settings=DeclineSettings(screening=False))
    assert not path.exists()


def test_a_site_without_notes_is_told_why(tmp_path):
    site = make_site(tmp_path, {"p": ([("G31.84", 0)], [])})
    site.do(steps.decline_cohort, decline_model=tables.DeclineModel.blank())
    for step in (
        models.section_queue,
        models.decline_model,
        models.decline_comparison,
        steps.cognitive_decline,
        steps.decline_screening,
    ):
        with pytest.raises(Unavailable):
            site.do(step)


def test_the_comparison_runs_once_there_are_enough_labels(tmp_path):
    site, truth = make_simulated(tmp_path)
    drawn = site.do(steps.decline_cohort, models.section_queue)["section_queue"]
    dated = drawn.join(site.given["notes"].select("note_id", "date"), on="note_id").join(truth, on="patient_id")
    answers = [
        labels.Label(
            *(row[name] for name in ("site", "patient_id", "note_id", "text")),
            answer={"decline": "yes" if row["date"] == row["first_evidence_date"] else "no"},
            labeller="a",
            is_random=row["set"] == "II",
        )
        for row in dated.iter_rows(named=True)
    ]
    labels.append(site.run.study, "sections", answers)
    done = site.do(models.decline_comparison, labelling=DeclineLabelSettings(min_per_class=5000, resamples=100))
    assert set(done["decline_metrics"]["model"]) == {"cues, no site labels"}
    assert "5000 sections" in site.run.remarks[0]

    labelling = DeclineLabelSettings(min_per_class=10, folds=2, epochs=3, resamples=100)
    work = (models.decline_model, models.decline_comparison, steps.cognitive_decline, steps.decline_screening)
    done = site.do(*work, labelling=labelling, settings=DeclineSettings(model="network"))
    metrics = done["decline_metrics"]
    assert metrics.height == 14 and metrics.filter(set="I")["auroc"].min() > 0.9
    assert set(metrics["n"]) == set(drawn["set"].value_counts()["count"])
    assert set(done["cognitive_decline"]["model"]) == {"network"}

    page = Page("", min_cell=11)
    needs = Needs.of(decline_section.function)
    decline_section(page, **{name: done[name] for name in (*needs.tables, *needs.sections)})
    assert "months before the code" in page.findings[0]
    assert {"decline_metrics", "decline_curves"} <= {each.name for each in page.blocks if isinstance(each, Listing)}


def test_labels_leave_with_their_patient_unless_they_name_none(tmp_path):
    site = make_site(tmp_path, {"p": ([], [(CONCERN, 0)])})
    starter = site.do(models.decline_model)["decline_model"]

    def fit_with(site_name, patient):
        labels.append(
            site.run.study, "sections", [labels.Label(site_name, patient, "", CONCERN, {"decline": "no"}, "a", False)]
        )
        return site.do(models.decline_model)["decline_model"]

    assert fit_with("a", "gone").equals(starter)
    assert not fit_with("", "0.5").equals(starter)
