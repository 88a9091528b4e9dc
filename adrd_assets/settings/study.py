"""The whole of `study.yaml`."""

from typing import Any, Literal

from pydantic import Field, model_validator

from adrd_assets.settings.base import Section
from adrd_assets.settings.clustering import ClusteringSettings
from adrd_assets.settings.codes import CodeSettings
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.settings.decline import DeclineLabelSettings, DeclineSettings
from adrd_assets.settings.description import DescriptionSettings
from adrd_assets.settings.extracts import ExtractSettings
from adrd_assets.settings.features import FeatureSettings
from adrd_assets.settings.imaging import ImagingSettings
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.settings.operations import OperationSettings, PrivacySettings, ProjectSettings
from adrd_assets.settings.outcomes import OutcomeSettings
from adrd_assets.settings.sections import HeaderSettings
from adrd_assets.settings.symptoms import SymptomSettings
from adrd_assets.settings.topics import TopicSettings
from adrd_assets.settings.trajectories import ProgressionSettings, TrajectorySettings
from adrd_assets.settings.validation import ValidationSettings
from adrd_assets.settings.vocabulary import VocabularySettings


class Settings(Section):
    """Every key has a default, so the file is optional."""

    preset: Literal["default", "paper"] = "default"
    """`paper` selects each method as published. A key that you set wins over the preset."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Seeds every random choice."""

    project: ProjectSettings = ProjectSettings()
    extracts: ExtractSettings = ExtractSettings()
    vocabulary: VocabularySettings = VocabularySettings()
    cohort: CohortSettings = CohortSettings()
    codes: CodeSettings = CodeSettings()
    notes: NoteSettings = NoteSettings()
    topics: TopicSettings = TopicSettings()
    features: FeatureSettings = FeatureSettings()
    clustering: ClusteringSettings = ClusteringSettings()
    validation: ValidationSettings = ValidationSettings()
    description: DescriptionSettings = DescriptionSettings()
    outcomes: OutcomeSettings = OutcomeSettings()
    headers: HeaderSettings = HeaderSettings()
    symptoms: SymptomSettings = SymptomSettings()
    imaging: ImagingSettings = ImagingSettings()
    decline: DeclineSettings = DeclineSettings()
    decline_labels: DeclineLabelSettings = DeclineLabelSettings()
    progression: ProgressionSettings = ProgressionSettings()
    trajectories: TrajectorySettings = TrajectorySettings()
    privacy: PrivacySettings = PrivacySettings()
    operations: OperationSettings = OperationSettings()

    @classmethod
    def sections(cls) -> dict[str, type[Section]]:
        kinds = {name: field.annotation for name, field in cls.model_fields.items()}
        return {name: kind for name, kind in kinds.items() if isinstance(kind, type) and issubclass(kind, Section)}

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        merged = dict(given)
        for name, section in cls.sections().items():
            # A section whose keys are all commented out reads as None.
            own = {} if given.get(name) is None else given[name]
            if isinstance(own, dict):
                merged[name] = (section.PAPER if given.get("preset") == "paper" else {}) | own
        return merged
