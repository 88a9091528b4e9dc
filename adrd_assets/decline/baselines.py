"""The paper's four baselines on unigram TF-IDF."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

Scorer = Callable[[Sequence[str]], np.ndarray]


def fit_baselines(texts: Sequence[str], labels: Sequence[int], *, seed: int) -> dict[str, Scorer]:
    """For each baseline, a function from texts to scores between 0 and 1. The SVM's margin is 0 at a score of 0.5."""
    from xgboost import XGBClassifier

    vectoriser = TfidfVectorizer(token_pattern=r"\w+|\S", sublinear_tf=True)
    weights = vectoriser.fit_transform(texts)
    models = {
        "logistic regression": LogisticRegression(C=10, max_iter=1000),
        "random forest": RandomForestClassifier(200, random_state=seed),
        "SVM": LinearSVC(random_state=seed),
        "XGBoost": XGBClassifier(n_estimators=200, learning_rate=0.1, max_bin=16, random_state=seed, n_jobs=1),
    }

    def fit(model: LogisticRegression) -> Scorer:
        model.fit(weights, labels)
        if isinstance(model, LinearSVC):
            return lambda others: expit(model.decision_function(vectoriser.transform(others)))
        return lambda others: model.predict_proba(vectoriser.transform(others))[:, 1]

    return {name: fit(model) for name, model in models.items()}
