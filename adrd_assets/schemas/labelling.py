"""What `adrd label` offers."""

from adrd_assets.schemas.base import PatientTable, Table, column, optional


class Passage(PatientTable):
    """A span of a note."""

    note_id: str = column("The note")
    start: int = column("Its first character in the note, from 0", ge=0)
    end: int = column("One past its last character", ge=0)
    text: str = column("What the model reads")


class LabelQueue(Passage):
    """`adrd label` offers the tables `sentence_queue` and `section_queue`, which both have these columns."""

    is_random: bool = column("Whether it is of the random sample, which measures a model and never trains one")
    position: int = column("Its turn among the random passages, or among the others; the lowest comes first")
    guess: str = column('The model\'s answer as JSON, such as {"memory": "impaired", ...} or {"decline": "yes"}')


class Agreement(Table):
    field: str = column("What was asked: a domain, or decline")
    n_passages: int = column("Passages that two or more labellers answered", ge=0)
    agreement: float = column("The share of pairs of answers that are the same", ge=0, le=1)
    kappa: float = optional("Fleiss' kappa: 0 is chance and 1 is perfect; null if every answer is the same")
