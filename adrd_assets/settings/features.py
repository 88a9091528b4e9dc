"""The cohort and clinical features of the four-method comparison."""

from typing import Any, ClassVar

from pydantic import Field

from adrd_assets.settings.base import Section, UserFile


class FeatureSettings(Section):
    """The cohort and clinical features of the four-method comparison."""

    PAPER: ClassVar[dict[str, Any]] = {
        "waive_months_below": 0,
        "same_day_comorbidities": False,
        "symptoms_to_landmark": False,
        "count_confusion_twice": True,
        "drop_unrecorded_habits": False,
    }

    min_age: float = Field(40, ge=0)
    """Older than this at the first dementia diagnosis."""
    months_before: int = Field(12, ge=0, le=1200)
    """Months of records needed before the diagnosis."""
    months_after: int = Field(12, ge=0, le=1200)
    """Months of records needed after it."""
    waive_months_below: float = Field(0.25, ge=0, le=1)
    """Both are waived at a site where a smaller share of patients has them, as in an extract of single stays."""
    same_day_comorbidities: bool = True
    """A comorbidity first recorded on the day of the diagnosis counts as coming before it."""
    symptoms_to_landmark: bool = True
    """Symptoms count only up to `outcomes.landmark_months`, so that a longer life does not give more of them."""
    group_symptoms: bool = True
    """One feature for each of the four groups of symptoms, rather than for each symptom."""
    count_confusion_twice: bool = False
    """Confusion counts as a neuropsychological symptom as well as in its own group."""
    drop_unrecorded_habits: bool = True
    """Leave out smoking or drinking if a site never records it, since the feature would then name the site."""
    comorbidity_codes: UserFile | None = None
    """A CSV file of `label,system,code` to add to the shipped list. A new label is a new feature."""
    symptom_codes: UserFile | None = None
    """The same for symptoms. A new label is a group of its own."""
    replace_lists: bool = False
    """Use each file that you name in place of the shipped list, rather than on top of it."""
    min_prevalence: float = Field(0.02, ge=0, lt=0.5)
    """A category rarer than this in the training set joins its feature's commonest; so a rare condition is dropped."""
    min_patients: int = Field(11, ge=1)
    """So does a category that fewer training patients are in: it would get an axis, and then a cluster, to itself."""
    test_share: float = Field(0.25, ge=0, le=0.5)
    """The share of practices held out; of sites where there are no practices, else of patients."""
    axes: int = Field(5, ge=1)
    """The most axes of the multiple correspondence analysis that are clustered."""
