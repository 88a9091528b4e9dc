"""What `adrd label` offers."""

from adrd_assets.schemas.base import PatientTable, column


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
