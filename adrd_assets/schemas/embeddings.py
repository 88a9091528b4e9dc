"""Patients as vectors."""

from adrd_assets.schemas.base import PatientTable, Vectors, column


class IcdEmbeddings(PatientTable, Vectors):
    """Each cohort patient's diagnosis history as a vector."""


class NoteEmbeddings(PatientTable, Vectors):
    """Each cohort patient's note as a vector."""

    provider: str = column("A pseudonym of the note's author, which is also a partition key")
    n_chars: int = column("The length of the note as written", ge=0)


class AlignedEmbeddings(PatientTable, Vectors):
    """Note vectors, reduced and with providers' habits taken out. These are what is clustered."""

    provider: str = column("A pseudonym of the note's author, which is also a partition key")
