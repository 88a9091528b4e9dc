"""Pathways from mild cognitive impairment (MCI) to Alzheimer's disease (AD)."""

import polars as pl

from adrd_assets.schemas.base import PATIENT, PatientTable, SiteTable, Weights, column, optional
from adrd_assets.schemas.canonical import SEXES
from adrd_assets.schemas.criteria import Exclusions, Flow

OUTCOMES = ("censored", "AD", "died")
STATE = "The state; 1 has the lowest predicted risk"


class ProgressionCohort(PatientTable):
    """Patients followed from their first diagnosis of mild cognitive impairment."""

    sex: str = column("female, male or unknown", isin=SEXES)
    race: str = optional("As recorded")
    age: float = column("Age at the index date")
    index_date: pl.Date = column("The first MCI diagnosis")
    days: int = column("From then until AD, death or the last record", ge=183)
    outcome: str = column("What ended follow-up: AD, died or censored", isin=OUTCOMES)

    class Config:
        unique = PATIENT


class ProgressionFlow(Flow):
    """How many patients each criterion of the progression cohort excluded."""


class ProgressionExclusions(Exclusions):
    """Who was left out of the progression cohort, and by which criterion."""


class ProgressionSummary(SiteTable):
    """The progression cohort, by what ended follow-up."""

    outcome: str = column("AD, died or censored", isin=OUTCOMES)
    n: int = column("Patients")
    n_female: int = column("Women")
    median_age: float = column("At the index date")
    median_years: float = column("Of follow-up")


class ProgressionWindows(PatientTable):
    """The pathway model's input: what was recorded in each 3-month window after the index date."""

    window: int = column("From 0; -1 for age, sex, race and earlier history, which hold in every window", ge=-1)
    feature: str = column("Vocabulary and code, such as 'Phecode:250.2'")


class ProgressionFeatures(SiteTable):
    """The features in the windows."""

    feature: str = column("Vocabulary and code")
    vocabulary: str = column("Phecodes, ICD categories, ATC level 3, drug ingredients or demographics")
    description: str = column("What it means")
    n_patients: int = column("Patients who have it", ge=1)


class Trajectories(PatientTable):
    """Each patient's run of states from MCI, by a network that was not trained on them."""

    pathway: str = column("The states in order, such as S1→S3→S1; staying in a state is not repeated")
    fold: int = column("Which network held the patient out")
    landmark_state: int = optional("The state at 12 months; null if follow-up had ended")
    risk: float = optional("The predicted chance, at 12 months, of AD within the next 24")
    days: int = column("From the first MCI diagnosis until AD, death or the last record")
    outcome: str = column("AD, died or censored", isin=OUTCOMES)

    class Config:
        unique = PATIENT


class TrajectoryStates(PatientTable):
    """Each patient's state every 6 months."""

    month: int = column("Months since the first MCI diagnosis", ge=6)
    state: int = column(STATE, ge=1)
    risk: float = column("The predicted chance of AD within the next 24 months")


class TrajectoryMetrics(SiteTable):
    """How well the pathway model predicts held-out patients, and whether its states hold."""

    auroc: float = optional("One prediction per held-out patient, at 12 months, for AD within the next 24")
    ci_low: float = optional("Its 95% bootstrap interval")
    ci_high: float = optional("Its 95% bootstrap interval")
    auprc: float = optional("Average precision on the same task")
    n_patients: int = column("Patients at risk at 12 months whose outcome at 36 is known")
    n_converters: int = column("Those of them who reached AD by then")
    calibration_error: float = optional("The mean gap between predicted and observed risk, over tenths of risk")
    baseline_auroc: float = optional("Lasso logistic regression on the same task and folds")
    pooled_auroc: float = optional("The paper's figure: every subsequence, for AD at any time")
    elapsed_time_auroc: float = optional("The pooled figure that a subsequence's length reaches alone")
    p_landmark: float = optional("Log-rank test of conversion by the state at 12 months, within folds, Bonferroni")
    has_signal: bool = column("Whether the AUROC's interval is above 0.5 and the states differ at P < 0.05")
    k: int = column("The number of states")
    seed_ari: float = optional("Agreement on states between networks with other seeds and training patients")
    resample_ari: float = optional("Agreement with the states found in bootstrap resamples of patients")


class TrajectoryDendrogram(SiteTable):
    """The top of Ward's tree over hidden states, as one row per branch."""

    position: float = column("Where the branch stands, from left to right")
    parent_position: float = column("Where its parent stands")
    height: float = column("The Ward distance at which it formed; 0 for a leaf")
    parent_height: float = column("The distance at which it joins its parent")
    state: int = optional("The commonest state under a leaf")


class TrajectoryModel(Weights):
    """A site's networks, the rotations that align them, and the states' centres."""

    site: str = column("The site whose patients trained it")


class TrajectoryFeatures(SiteTable):
    """The 20 features that most mark each state, over the year before one moment drawn per patient. Descriptive."""

    state: int = column(STATE)
    feature: str = column("Vocabulary and code")
    description: str = column("What it means")
    n: int = column("Patients in the state who have it")
    n_state: int = column("Patients in the state")
    n_elsewhere: int = column("Patients in the other states who have it")
    prevalence: float = column("Their share")
    prevalence_ratio: float = optional("Against the other states; null if nobody there has it")
    chi2: float = column("This state against the others, with Yates' correction")
    p_adjusted: float = column("Bonferroni, over all features and states")
    p_between_states: float = column("Chi-square over all the states at once, Bonferroni over features")


class TrajectoryLandmark(SiteTable):
    """Conversion by the state held at 12 months, timed from then."""

    state: int = column(STATE)
    n: int = column("Patients in the state at 12 months")
    n_converted: int = column("Those who reached AD later")
    hazard_ratio: float = optional("Of AD, adjusted for age and sex; 1 for the reference")
    ci_low: float = optional("Its 95% interval")
    ci_high: float = optional("Its 95% interval")


class TrajectoryIncidence(SiteTable):
    """The share who have reached AD, by the state held at 12 months, with death as a competing risk."""

    state: int = column(STATE)
    time: float = column("Years since the landmark")
    estimate: float = optional("Aalen-Johansen")
    ci_low: float = optional("Its 95% interval")
    ci_high: float = optional("Its 95% interval")
    n_at_risk: int = column("Patients still followed")
    n_events: int = column("Patients who have reached AD")


class TrajectoryCalibration(SiteTable):
    """Predicted against observed AD within 24 months of the landmark, by band of predicted risk."""

    band: int = column("1 is the highest risk")
    n: int = column("Patients")
    n_converted: int = column("Those seen to reach AD in time")
    predicted: float = column("Their mean predicted risk")
    observed: float = column("Aalen-Johansen, which allows for censoring and death")


class TrajectoryPathways(SiteTable):
    """The commonest pathways and how they ended. Descriptive: a long pathway needs a long time without AD."""

    pathway: str = column("The states in order, or 'other'")
    n: int = column("Patients")
    n_converted: int = column("Those who reached AD")
    n_died: int = column("Those who died first")
    n_censored: int = column("Those whose records ended first")
    converted_share: float = column("The crude share who reached AD")
    usual_outcome: str = column("AD if more than half reached it, else 'no AD'")
    median_days_to_ad: float = optional("Among those who reached it")
    ad_by_5_years: float = optional("Aalen-Johansen, with death competing; null if it would give away a small count")


class TrajectoryTransitions(SiteTable):
    """Where patients in each state were 6 months later."""

    state: int = column(STATE)
    to: str = column("A state, AD, died, or censored")
    n: int = column("Patients who made this move at least once")
    share: float = column("Of all half-years that began in the state")


class TrajectoryTransfer(SiteTable):
    """Another site's model, applied unchanged to this site's patients."""

    model_site: str = column("Where the model was trained")
    shared_features: float = column("The share of the model's features that this site records")
    auroc: float = optional("At 12 months, for AD within the next 24")
    ci_low: float = optional("Its 95% bootstrap interval")
    ci_high: float = optional("Its 95% bootstrap interval")
    p_landmark: float = optional("Log-rank test of conversion by that model's state at 12 months")
    state_ari: float = optional("Agreement with this site's own states, if it has any")
