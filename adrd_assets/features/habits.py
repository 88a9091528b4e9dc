"""Smoking and drinking, from the words that a site uses to a few categories. The first pattern that matches wins."""

import polars as pl

_NOT_RECORDED = (
    r"^(u|unk|missing|9|99|n/?a|no (info|data|answer|record|match).*)$|^unknown|refused|declined|prefer not"
    r"|(not|never) (known|recorded|asked|assessed|stated|documented|available|specified)"
)
_NEVER = r"never|\bnon|^(no?|nil|0|false|denies)\b|\bnot? (a )?(smok|drink|tobacco|alcohol)"
_FORMER = r"\bex\b|\bex(smok|drink)|former|previous|\bpast\b|\bquit\b|stopped|gave up|not current|remission"
_YES = r"^(y|yes|1|true)$|current|active|daily|day|week|month|occasion|social|light|moderate|low|rare|regular"
SMOKING = {
    "ex-smoker": rf"{_FORMER}|^8517006$",
    "non-smoker": rf"{_NEVER}|passive|^(266919005|8392000)$",
    "smoker": rf"{_YES}|smok|heavy|cigar|pack|^(77176002|449868002)$",
}
DRINKING = {
    "ex-drinker": _FORMER,
    "non-drinker": rf"{_NEVER}|teetotal|abstain|abstinen",
    "heavy drinker": r"heav|excess|harmful|hazardous|abuse|dependen|alcoholi|binge|high",
    "drinker": rf"{_YES}|drink",
}
OTHER = "other"


def name_habit(recorded: pl.Expr, patterns: dict[str, str]) -> pl.Expr:
    """Null where not recorded. No site's own wording survives, so none can reach the report."""
    text = recorded.str.to_lowercase().str.replace_all(r"[\s_-]+", " ").str.strip_chars()
    named = (pl.when(text.str.contains(pattern)).then(pl.lit(name)) for name, pattern in patterns.items())
    is_recorded = (text != "") & ~text.str.contains(_NOT_RECORDED)
    return pl.when(is_recorded).then(pl.coalesce(*named, pl.lit(OTHER)))
