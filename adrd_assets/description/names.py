"""Short, distinct names for clusters."""

import re
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence

import polars as pl

from adrd_assets.schemas.clusters import CLUSTERING, ClusterNames

PLAIN = "Nothing distinctive"
_KEYS = [*CLUSTERING, "cluster"]
_TERM_CHARS, _STEM_CHARS, _CANDIDATES = 42, 6, 12

# Applied in order to an official title. Each takes out what a clinician would not say.
_CUTS = (
    (r"\s*[(\[][^)\]]*[)\]]", ""),
    (r"^((other|and|unspecified|specified|personal),? )+", ""),
    (r"^(sex|smoking|drinking): (?=\S*(male|smoker|drinker)|heavy)", ""),
    (r"^age of onset:", "onset"),
    (
        r"(,| without | not elsewhere| in conditions| due to conditions| (of|in|at|with) (other|unspecified)| NOS\b).*",
        "",
    ),
    (r"\b((and|or) )?unspecified ", ""),
    (r":", ""),
)


def shorten(title: str) -> str:
    """'Other and unspecified hyperlipidemia' as 'hyperlipidemia'."""
    if re.fullmatch(r"[A-Z0-9]+:\S+", title):
        return title
    term = title
    for pattern, replacement in _CUTS:
        term = re.sub(pattern, replacement, term, flags=re.IGNORECASE).strip() or term
    while len(term) > _TERM_CHARS and (head := re.match(r"(.{15,}) (of|with|due to|in|and|or|involving) ", term)):
        term = head[1]
    term = textwrap.shorten(term, _TERM_CHARS, placeholder="…")
    # An abbreviation or someone's name keeps its capital.
    return term if re.match(r"\w[A-Z]|\w+'s", term) else term[:1].lower() + term[1:]


def _drop_echoes(terms: Sequence[str]) -> list[str]:
    """Leave out a term whose words are mostly in an earlier one, or that holds an earlier one."""
    kept: dict[str, set[str]] = {}
    for term in terms:
        words = {word[:_STEM_CHARS] for word in re.findall(r"\w+", term.lower())} - {"of", "and", "with", "less"}
        if all(len(words & earlier) <= 0.5 * min(len(words), len(earlier)) for earlier in kept.values()):
            kept[term] = words
    return list(kept)


def compose_names(terms: Mapping[int, Sequence[str]], *, length: int = 2) -> dict[int, str]:
    """Each cluster's first terms; one more where two clusters would share a name, and failing that, a letter."""
    distinct = {cluster: _drop_echoes(each) for cluster, each in sorted(terms.items())}
    clashes = Counter(frozenset(each[:length]) for each in distinct.values())
    chosen = {cluster: each[: length + (clashes[frozenset(each[:length])] > 1)] for cluster, each in distinct.items()}
    clashes, seen = Counter(map(frozenset, chosen.values())), Counter[frozenset[str]]()
    names = {}
    for cluster, each in chosen.items():
        name, key = ", ".join(each) or PLAIN, frozenset(each)
        letter = f" ({chr(ord('A') + seen[key])})" if clashes[key] > 1 else ""
        names[cluster] = name[0].upper() + name[1:] + letter
        seen[key] += 1
    return names


def _list_features(enrichment: pl.DataFrame, *, min_patients: int) -> pl.DataFrame:
    """Each cluster's `terms`, best first: what it has significantly more of, then what it has less of."""
    kind = pl.when(pl.col("view") == "features").then(pl.lit("feature")).otherwise(pl.lit("code"))
    is_raised = pl.col("prevalence_ratio") > 1
    holders = pl.when(is_raised).then("n_with").otherwise(pl.col("n_with_all") - pl.col("n_with"))
    # 'Less sex: male' is said better by 'female'.
    is_sayable = is_raised | (pl.col("kind") == "code") | ~pl.col("feature").str.contains(": ", literal=True)
    rows = (
        enrichment.filter("is_significant", pl.col("kind") == kind, holders >= min_patients, is_sayable)
        .sort(~is_raised, -pl.col("chi2"), "feature")
        .group_by(_KEYS, maintain_order=True)
        .head(_CANDIDATES)
    )
    pairs = rows.select("description", is_raised).iter_rows()
    terms = pl.Series("terms", [("" if raised else "less ") + shorten(title) for title, raised in pairs], pl.String)
    return rows.with_columns(terms).group_by(_KEYS, maintain_order=True).agg("terms")


def _list_words(topics: pl.DataFrame, *, min_patients: int) -> pl.DataFrame:
    words = topics.filter(pl.col("n_with") >= min_patients, pl.col("prevalence_ratio") > 1).sort(*_KEYS, "rank")
    return words.group_by(_KEYS, maintain_order=True).agg(terms="word")


def name_clusters(
    clusters: pl.DataFrame, enrichment: pl.DataFrame, topics: pl.DataFrame, *, min_patients: int
) -> pl.DataFrame:
    """The table `cluster_names`. A note cluster is named by its keywords, and by its codes if it has none."""
    sources = [_list_words(topics, min_patients=min_patients), _list_features(enrichment, min_patients=min_patients)]
    terms = pl.concat(sources).unique(_KEYS, keep="first")
    listed = clusters.select(_KEYS).unique().join(terms, on=_KEYS, how="left").sort(_KEYS)
    rows = []
    for (view, method), part in listed.partition_by(CLUSTERING, as_dict=True).items():
        own = {cluster: each or [] for cluster, each in part.select("cluster", "terms").iter_rows()}
        names = compose_names(own, length=3 if view == "notes" else 2)
        rows += [(view, method, cluster, name) for cluster, name in names.items()]
    return pl.DataFrame(rows, ClusterNames.polars_schema(), orient="row")
