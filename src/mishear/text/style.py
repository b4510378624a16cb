"""A recogniser's habits of writing: letter case, punctuation and spaces."""

from dataclasses import dataclass

import polars as pl

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"


@dataclass(frozen=True)
class Style:
    case: str = "mixed"
    """`lower`, `upper` or `mixed`."""
    capitalised: bool = False
    """An utterance starts with a capital."""
    punctuated: bool = True
    ending: str = ""
    """The mark that closes an utterance, where most have one."""
    spaced: bool = False
    """Characters of a script such as Chinese are written with spaces between them."""

    def recase(self, text: str) -> str:
        return {"lower": text.lower(), "upper": text.upper(), "mixed": text}[self.case]


def learn_style(hypotheses: pl.Series) -> Style:
    texts = hypotheses.drop_nulls().str.replace_all(r"\[\w+\]|<\w+>", "").str.strip_chars()
    texts = texts.filter(texts != "")

    def share(pattern: str) -> float:
        return int(texts.str.contains(pattern).sum()) / max(len(texts), 1)

    upper, lower = share(r"\p{Lu}"), share(r"\p{Ll}")
    case = "lower" if upper <= 0.02 * lower else "upper" if lower <= 0.02 * upper else "mixed"
    endings = texts.str.extract(r"([.。।۔])$").drop_nulls().mode().sort()
    return Style(
        case=case,
        capitalised=case == "mixed" and share(r"^\P{L}*\p{Lu}") > 2 * share(r"^\P{L}*\p{Ll}"),
        punctuated=share(r"[,;?!](\s|$)|\.$|[。，、？！।۔،]") > 0.05,
        ending=endings[0] if len(endings) and share(r"[.?!。？！।۔]$") > 0.5 else "",
        spaced=share(f"{UNSPACED} {UNSPACED}") > 2 * share(f"{UNSPACED}{{2}}"),
    )
