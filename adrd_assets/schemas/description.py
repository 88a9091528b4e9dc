"""What sets each cluster apart."""

from adrd_assets.schemas.base import PatientTable, Table, column, optional
from adrd_assets.schemas.clusters import VIEWS, ClusteringTable


class ClusterTable(ClusteringTable):
    cluster: int = column("Numbered as in `clusters`", ge=1)


class Prevalence(ClusterTable):
    n_with: int = column("The cluster's patients who have it", ge=0)
    n_cluster: int = column("The cluster's patients", ge=1)
    n_with_all: int = column("Patients of any cluster who have it", ge=1)
    n_all: int = column("Patients of any cluster", ge=1)
    prevalence_ratio: float = optional("Against the other clusters together; infinite where they have none")
    ci_low: float = optional("The ratio's 95% interval")
    ci_high: float = optional("The ratio's 95% interval")
    chi2: float = column("Of the 2×2 table, with Yates' correction", ge=0)
    p_value: float = column("Unadjusted", ge=0, le=1)
    is_descriptive: bool = column("Whether the clusters were made from it, so that P proves nothing")


class EnrichedFeature(ClusterTable):
    feature: str = column("A code such as 'ICD9CM:250.00', or a clinical feature such as 'sex: female'")
    description: str = column("In words")


class Enrichment(Prevalence, EnrichedFeature):
    """How much more or less common each code or clinical feature is in each cluster than in the others."""

    p_adjusted: float = column("Bonferroni, over the clustering's tests of this kind", ge=0, le=1)
    size_adjusted_ratio: float = optional("The Mantel-Haenszel ratio among patients with a similar number of codes")
    p_size_adjusted: float = optional("The Mantel-Haenszel test, with Bonferroni's adjustment", ge=0, le=1)
    kind: str = column("code or feature", isin=("code", "feature"))
    recorded_as: str = optional("The commonest form in which a translated code was recorded")
    is_significant: bool = column("Whether it is significantly more or less common")
    is_exclusive: bool = column("Whether only this cluster has it")
    rank: int = optional("Its place among those commoner in the cluster, significant ones first", ge=1)
    is_top: bool = column("Whether it is among the cluster's top ten significant ones, or its top ten if none is")


class ClusterTraits(Prevalence):
    """Each cluster's sexes and diagnoses against the other clusters'."""

    trait: str = column("sex or diagnosis")
    level: str = column("Which one")
    p_adjusted: float = column("Benjamini-Hochberg, over the clustering's tests of this trait", ge=0, le=1)


class ClusterOnsets(ClusterTable):
    """Each cluster's age of onset."""

    n_cluster: int = column("The cluster's patients", ge=1)
    mean: float = column("In years")
    sd: float = optional("In years")
    q1: float = column("The lower quartile")
    median: float = column("In years")
    q3: float = column("The upper quartile")


class OnsetPairs(ClusteringTable):
    """Dunn's test of age of onset between each pair of clusters."""

    a: int = column("One cluster", ge=1)
    b: int = column("The other", ge=1)
    z: float = column("Positive where onset is later in a")
    p_value: float = column("Two-sided", ge=0, le=1)
    p_adjusted: float = column("Bonferroni", ge=0, le=1)
    is_descriptive: bool = column("Whether the clusters were made from age of onset")


class TraitTests(ClusteringTable):
    """Whether sex, diagnosis and age of onset differ across the clusters at all."""

    trait: str = column("sex, diagnosis or onset")
    statistic: float = column("Pearson's chi-square; for onset, Kruskal and Wallis's H", ge=0)
    dof: int = column("Degrees of freedom", ge=0)
    p_value: float = column("Unadjusted", ge=0, le=1)
    effect_size: float = column("Cramér's V; for onset, eta squared", ge=0)
    is_descriptive: bool = column("Whether the clusters were made from it")


class Concordance(Table):
    """The headline clusters of each pair of views against each other, over the patients who are in both."""

    view_a: str = column("One view", isin=VIEWS)
    view_b: str = column("The other", isin=VIEWS)
    cluster_a: int = column("A cluster of the first", ge=1)
    cluster_b: int = column("A cluster of the second", ge=1)
    n_patients: int = column("Patients in both clusters", ge=0)
    expected: float = column("As many as unrelated views would give", ge=0)
    residual: float = column("Standardised; beyond 2 either way is notable")
    chi2: float = column("Of the pair's whole table", ge=0)
    dof: int = column("Degrees of freedom", ge=0)
    p_value: float = column("Of the pair's whole table", ge=0, le=1)
    cramers_v: float = column("From 0, unrelated, to 1", ge=0)


class PatientMaps(PatientTable):
    """Each patient's place on the report's maps of the code and note views."""

    view: str = column("icd or notes", isin=VIEWS)
    x: float = column("Across")
    y: float = column("Up")
    projection: str = column("What the axes are, in words")
