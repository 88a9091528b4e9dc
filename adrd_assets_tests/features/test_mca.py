import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist

from adrd_assets.features.mca import fit_mca, one_hot


@pytest.fixture
def categories():
    return np.random.default_rng(0).integers([2, 2, 3, 5], size=(60, 4))


def test_eigenvalues_match_factominer(shared_data):
    poison = pl.read_csv(shared_data / "ref_mca" / "poison.csv")[:, 4:15]
    expected = pl.read_csv(shared_data / "ref_mca" / "poison_expected.csv")["eigenvalue_published"]
    model = fit_mca(poison.select(pl.all().rank("dense") - 1).to_numpy(), np.ones(poison.height), axes=5)
    np.testing.assert_allclose(model.eigenvalues[: len(expected)], expected, atol=1e-6)


def test_coordinates_keep_chi_square_distances_and_have_the_eigenvalues_as_variances(categories):
    model = fit_mca(categories, np.ones(60), axes=99)
    coordinates, indicators = model.transform(categories), one_hot(categories, model.n_levels)
    np.testing.assert_allclose(coordinates.var(axis=0), model.eigenvalues)
    np.testing.assert_allclose(pdist(coordinates), pdist(indicators / np.sqrt(4 * indicators.mean(axis=0))), atol=1e-9)


def test_a_weight_is_the_same_as_repeated_rows(categories):
    weights = np.random.default_rng(1).integers(0, 4, 60)
    repeated = categories.repeat(weights, axis=0)
    np.testing.assert_allclose(
        fit_mca(categories, weights, axes=3).transform(categories),
        fit_mca(repeated, np.ones(len(repeated)), axes=3).transform(categories),
        atol=1e-9,
    )


def test_an_unseen_level_counts_as_the_average(categories):
    model = fit_mca(categories, np.ones(60), axes=3)
    everyone = np.column_stack([np.zeros((60, 3), int), categories[:, 3]])
    for unseen in (-1, 9):
        np.testing.assert_allclose(
            model.transform(np.array([[0, 0, 0, unseen]]))[0], model.transform(everyone).mean(axis=0), atol=1e-9
        )


def test_identical_patients_have_no_axes():
    same = np.ones((5, 3), int)
    assert fit_mca(same, np.ones(5), axes=5).transform(same).shape == (5, 0)
