"""Cognitive decline in notes, before it is coded."""

import polars as pl

from adrd_assets.schemas.base import PATIENT, PatientTable, SiteTable, Table, Weights, column, optional
from adrd_assets.schemas.criteria import Exclusions, Flow
from adrd_assets.schemas.labelling import Agreement, LabelQueue

SETS = ("I", "II")


class DeclineCohort(PatientTable):
    """Patients with a first MCI code, and notes from the years before it."""

    index_date: pl.Date = column("The first MCI code")
    age: float = column("Age on that day")
    n_notes: int = column("Notes in the years before it", ge=1)

    class Config:
        unique = PATIENT


class DeclineCohortFlow(Flow):
    """How many patients each criterion of the decline cohort excluded."""


class DeclineCohortExclusions(Exclusions):
    """Who was left out of the decline cohort, and by which criterion."""


class DeclineSections(PatientTable):
    """The sections of the cohort's notes from the years before the first MCI code."""

    note_id: str = column("The note")
    start: int = column("Its first character in the note, from 0", ge=0)
    end: int = column("One past its last character", ge=0)
    kind: str = column("History, examination and so on")
    has_keyword: bool = column("Whether it passes the keyword filter")


class SectionQueue(LabelQueue):
    """The sections that `adrd label` offers. No patient is in both sets."""

    set: str = column("I has a keyword and trains the models; II is unfiltered and only tests", isin=SETS)
    kind: str = column("History, examination and so on")


class DeclineAgreement(Agreement):
    """How far labellers agree on the sections that several of them answered."""


class DeclineModel(Weights):
    """The default model, fitted to the starter sections and the labels of set I."""


class DeclineNetwork(Weights):
    """The paper's network, trained on set I. Empty until there are enough labels."""


class _Comparison(Table):
    set: str = column("I, cross-validated by patient, or II", isin=SETS)
    model: str = column("The model")
    n_positive: int = column("Sections labelled as evidence", ge=0)
    n: int = column("Labelled sections", ge=1)


class DeclineMetrics(_Comparison):
    """Each model's accuracy on the study's labelled sections, with 95% intervals from resampling patients."""

    auroc: float = column("Area under the ROC curve")
    auroc_low: float = optional("Its lower limit")
    auroc_high: float = optional("Its upper limit")
    auprc: float = column("Area under the precision-recall curve")
    auprc_low: float = optional("Its lower limit")
    auprc_high: float = optional("Its upper limit")
    n_flagged: int = column("Sections at or over the threshold", ge=0)
    n_found: int = column("Those of them that are labelled as evidence", ge=0)
    ppv: float = optional("Positive predictive value at the threshold")
    sensitivity: float = column("Sensitivity at the threshold")


class DeclineCurves(_Comparison):
    """ROC and precision-recall curves, by bands of scores wide enough to give away no small count."""

    band: int = column("1 holds the highest scores")
    sensitivity: float = column("Calling this band and those above it positive")
    false_positive_rate: float = column("Likewise")
    precision: float = column("Likewise")


class DeclineKeywords(Table):
    """Words that drew the network's attention in sections it called positive."""

    word: str = column("The word, in lower case")
    n_patients: int = column("Patients in whose sections it did", ge=1)
    is_keyword: bool = column("Whether the keyword filter has it already")


class CognitiveDecline(PatientTable):
    """Each decline cohort patient's first evidence in a note. The evidence columns are null where there is none."""

    index_date: pl.Date = column("The first MCI code")
    first_evidence_date: pl.Date = optional("The first note with evidence of cognitive decline")
    lead_days: int = optional("Days from that note to the code", ge=1)
    probability: float = optional("The model's probability for its strongest section", ge=0, le=1)
    note_id: str = optional("The note")
    evidence: str = optional("The deciding sentence")
    n_evidence_notes: int = column("Notes with evidence", ge=0)
    model: str = column("cues or network")

    class Config:
        unique = PATIENT


class DeclineScreening(PatientTable):
    """A research aid, and no diagnosis: patients with evidence in their notes and no cognitive diagnosis."""

    rank: int = column("1 is the site's highest score", ge=1)
    score: float = column("From the mean odds of the patient's passages on cognition; no risk of disease", ge=0, le=1)
    age: float = column("Age at the latest note")
    date: pl.Date = column("The day of the passage that counts most")
    note_id: str = column("Its note")
    evidence: str = column("The passage")
    n_passages: int = column("Different passages on cognition, for or against", ge=1)

    class Config:
        unique = PATIENT


class DeclineScreeningTotals(SiteTable):
    """How many patients were screened."""

    n_screened: int = column("Living patients of age, with notes and no cognitive diagnosis", ge=0)
    n_listed: int = column("Those on the screening list", ge=0)
