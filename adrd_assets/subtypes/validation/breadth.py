"""Whether note clusters show in more than one sentence. Two stock openings split notes cleanly, and mean nothing."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import normalize

MIN_SENTENCES = 3
MIN_USES = 5
FOLDS = 5


def measure_breadth(texts: Sequence[str], labels: np.ndarray, *, seed: int) -> float | None:
    """How well words still tell a note's cluster once its most telling sentence is gone: 0 is chance, 1 is perfect.

    Texts have a sentence to a line. None where most are too short to spare one.
    """
    notes = [[line for line in text.splitlines() if line.strip()] for text in texts]
    rows = [row for row, lines in enumerate(notes) if len(lines) >= MIN_SENTENCES]
    labels = np.unique(labels[rows], return_inverse=True)[1]
    if len(rows) < max(len(notes) / 2, FOLDS) or not labels.any():
        return None
    try:
        words = CountVectorizer(binary=True, min_df=MIN_USES).fit_transform(line for row in rows for line in notes[row])
    except ValueError:  # no word is common
        return None
    owners = np.repeat(np.arange(len(rows)), [len(notes[row]) for row in rows])

    members = np.eye(labels.max() + 1)[labels[owners]]
    tally = words.T @ members + members.mean(axis=0) * members.shape[1]
    log_rates = np.log(tally / tally.sum(axis=0))
    tell = np.ptp(words @ log_rates, axis=1)
    is_kept = np.ones(len(owners))
    is_kept[np.lexsort((-tell, owners))[np.searchsorted(owners, np.arange(len(rows)))]] = 0

    rest = (sparse.csr_matrix((is_kept, (owners, np.arange(len(owners))))) @ words).sign()
    folds = KFold(FOLDS, shuffle=True, random_state=seed)
    guesses = cross_val_predict(RidgeClassifier(class_weight="balanced"), normalize(rest), labels, cv=folds)
    return float(balanced_accuracy_score(labels, guesses, adjusted=True))
