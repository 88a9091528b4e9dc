"""Symptoms read from notes."""

import polars as pl

from adrd_assets.schemas.base import PATIENT, PatientTable, Table, Weights, column, optional
from adrd_assets.schemas.clusters import ClusteringTable
from adrd_assets.schemas.criteria import Exclusions, Flow
from adrd_assets.schemas.labelling import Agreement, LabelQueue, Passage

DOMAINS = ("memory", "executive", "motor", "language", "visuospatial", "neuropsychiatric", "sleep")
STATES = ("none", "intact", "impaired")
HAS_NOTE = "A note to read for symptoms"
"""The first criterion that the symptom cohort adds to the subtype cohort's."""


class SymptomCohort(PatientTable):
    """Patients whose latest note is read for symptoms."""

    diagnosis: str = column("AD, DLB, FTD, PD, PPA, VCI, unspecified or other")
    note_id: str = column("Their latest note that is long enough")

    class Config:
        unique = PATIENT


class SymptomCohortFlow(Flow):
    """How many patients each criterion of the symptom cohort excluded."""


class SymptomCohortExclusions(Exclusions):
    """Who was left out of the symptom cohort, and by which criterion."""


class SymptomModel(Weights):
    """Which symptom model the study uses, and what training changed in it."""


class SymptomTraining(PatientTable):
    """Patients whose labelled sentences trained the symptom model."""

    n_sentences: int = column("How many of their sentences", ge=1)


class SymptomAccuracy(Table):
    """The model against the study's own random sample of labelled sentences, which never trains it."""

    state: str = column("impaired or intact", isin=STATES)
    domain: str = column("The domain, or `mean` for the mean over the domains that have an F1")
    n_sentences: int = column("Sentences that were judged", ge=0)
    n_labelled: int = column("Those labelled with this state", ge=0)
    precision: float = optional("The share of the model's calls that the labels bear out")
    recall: float = optional("The share of the labels that the model found")
    f1: float = optional("Their harmonic mean; null if neither the labels nor the model have the state")
    ci_low: float = optional("Its 95% interval, from resampling patients")
    ci_high: float = optional("Its upper limit")


class SymptomAgreement(Agreement):
    """How well labellers agree on the sentences that several of them labelled."""


class DomainCounts(PatientTable):
    note_id: str = column("The patient's latest note that is long enough")
    memory: int = column("Sentences that report impaired memory or orientation", ge=0)
    executive: int = column("Sentences that report impaired attention, judgment or planning", ge=0)
    motor: int = column("Sentences that report impaired strength, gait or movement", ge=0)
    language: int = column("Sentences that report impaired language", ge=0)
    visuospatial: int = column("Sentences that report impaired perception, construction or way-finding", ge=0)
    neuropsychiatric: int = column("Sentences that report disturbed mood, thought or behaviour", ge=0)
    sleep: int = column("Sentences that report disturbed sleep", ge=0)

    class Config:
        unique = PATIENT


class SymptomCounts(DomainCounts):
    """How many sentences of each patient's latest note report an impairment, by domain."""

    date: pl.Date = column("The note's date")
    is_in_training: bool = column("Whether labels from this patient's notes trained the model")


class KeywordCounts(DomainCounts):
    """The baseline: how many sentences of the same note hold a domain's keyword, denied or not."""


class SymptomSentences(Passage):
    """Every sentence that was read, with the model's answers. These are what `symptom_counts` counts."""

    section: str = column("The kind of section it stands in")
    memory: str = column("impaired, intact or none", isin=STATES)
    executive: str = column("impaired, intact or none", isin=STATES)
    motor: str = column("impaired, intact or none", isin=STATES)
    language: str = column("impaired, intact or none", isin=STATES)
    visuospatial: str = column("impaired, intact or none", isin=STATES)
    neuropsychiatric: str = column("impaired, intact or none", isin=STATES)
    sleep: str = column("impaired, intact or none", isin=STATES)
    doubt: float = column("One minus the probability of the model's least sure answer", ge=0, le=1)
    doubted_domain: str = column("That answer's domain", isin=DOMAINS)


class SentenceQueue(LabelQueue):
    """The sentences that `adrd label` offers."""


class DiagnosisTable(Table):
    counts: str = column("What the diagnosis was predicted from: model, or keywords")
    diagnosis: str = column("The diagnosis that is told from the rest")


class DifferentialDiagnosis(DiagnosisTable):
    """How well symptom counts tell diagnoses apart in cross-validation.

    The diagnosis `mean` is the mean over diagnoses; for it, the counts `difference` are model minus keywords.
    """

    n_patients: int = column("Patients with the diagnosis", ge=0)
    auroc: float = column("Area under the ROC curve; 0.5 is chance")
    ci_low: float = column("Its 95% interval")
    ci_high: float = column("Its upper limit")


class DiagnosisCurves(DiagnosisTable):
    """The ROC curves of `differential_diagnosis`, in bands of scores that give away no small count."""

    band: int = column("From the highest scores down")
    sensitivity: float = column("If this band and those above it are called positive")
    false_positive_rate: float = column("Likewise")


class DiagnosisWeights(DiagnosisTable):
    """Which domains point to which diagnosis."""

    domain: str = column("The domain", isin=DOMAINS)
    coefficient: float = column("Change in the diagnosis's log odds for one standard deviation of the count")


class SymptomProfiles(ClusteringTable):
    """How often each domain is impaired in each cluster of every view's headline method."""

    verdict: str = column("The clustering's verdict: supported, weak or none")
    cluster: int = column("Numbered as in `clusters`", ge=1)
    domain: str = column("The domain", isin=DOMAINS)
    n_patients: int = column("The cluster's patients whose note was read", ge=1)
    n_impaired: int = column("Those with a sentence that reports the impairment", ge=0)
    prevalence_ratio: float = optional("Against the other clusters")
    p_adjusted: float = column("Chi-square with Yates' correction; Benjamini-Hochberg within the clustering")
