"""What lies between a note and its aligned vector, and the words that describe note clusters."""

from adrd_assets.schemas.base import PatientTable, SiteTable, Weights, column, optional
from adrd_assets.schemas.clusters import ClusteringTable


class NoteTexts(PatientTable):
    """Each cohort patient's note without its template, names, sex, numbers and denied findings."""

    text: str = column("What is left, a sentence to a line")
    template_share: float = column("The share of the note's words that were template", ge=0, le=1)


class NoteTemplates(SiteTable):
    """The phrases that the site's notes share because of a template."""

    phrase: int = column("A hash of up to four words")
    n_patients: int = column("How many patients' notes hold it", ge=1)


class NoteModel(Weights):
    """The matrix that aligns note vectors, and the hashes of common template phrases. It holds no patient's data."""


class NoteMap(PatientTable):
    """Where each note lies before alignment: on a UMAP under the paper preset, else on two principal axes."""

    x: float = column("The first coordinate")
    y: float = column("The second coordinate")


class WordTable(ClusteringTable):
    cluster: int = column("Numbered as in `clusters`", ge=1)
    word: str = column("A dictionary word or clinical term that at least `min_cell` patients' notes hold")
    theme: str = column("The theme that the word belongs to")
    n_with: int = column("The cluster's patients whose note holds the word", ge=0)
    n_cluster: int = column("The cluster's patients", ge=1)
    n_with_all: int = column("All clustered patients whose note holds the word", ge=1)
    n_all: int = column("All clustered patients", ge=1)
    prevalence_ratio: float = optional("Against the other clusters; infinite where they never use the word")


class Topics(WordTable):
    """Each note cluster's keywords, best first. At least `min_cell` of the cluster's patients hold each."""

    rank: int = column("1 is the cluster's best keyword", ge=1)


class TopicPrevalence(WordTable):
    """How common every cluster's keywords are in every cluster."""


class NoteAttention(PatientTable):
    """The encoder's last-layer attention over the opening of one typical note."""

    position: int = column("The token's place, from 0", ge=0)
    token: str = column("The token")
    weight: float = column("The weight that entropy pooling gives it", ge=0)
    target: int = column("The place of the token attended to", ge=0)
    attention: float = column("The attention, averaged over heads", ge=0)
