"""What is fitted to the codes of all sites."""

from adrd_assets.schemas.base import Vectors, column


class CodeVectors(Vectors):
    """A vector for each code that the cohort holds."""

    code: str = column("As in `patient_codes`", unique=True)
    condition: str = column("The code that it counts as: itself, or a commoner one that it nearly always comes with")
