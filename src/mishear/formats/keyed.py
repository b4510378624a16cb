"""Lines with ids: Kaldi's `id words`, and sclite's `words (id)` with its alternatives."""

import re
from collections.abc import Iterator
from itertools import product

import polars as pl
from rapidfuzz.distance import Levenshtein

from mishear.errors import MishearError
from mishear.formats.lines import all_lines
from mishear.formats.rows import Rows, SourceFile, Span, batches_of

IF_NO_IDS = " (for lines without ids, add --input-format text)"

_LAYOUTS = {
    "kaldi": r"\A(?<id>\S+)\s*(?<words>.*)\z",
    "sclite": r"\A(?<words>.*)\((?<id>[^\s()]+)(?:\s+-?[0-9.]+)?\)\z",
}
# Other braces, as in n^{o}, and other slashes, as in and/or, are letters.
_ALTERNATIVES = re.compile(r"\{(?=(?:[^{}]|\{[^{}\s]*\})*?\s/\s)((?:[^{}]|\{[^{}\s]*\})*)\}")
_TRIED_TOGETHER = 256
_SHORT_CODE = r"\A([^\s_]{0,3}[0-9][^\s_]{0,3})(?: |\z)"
"""A first word that someone may well say, such as "b2", "3rd" or "14:30"."""
_ID_OR_WORD = "may be an id or a word: add --input-format kaldi or text"


def read_keyed(source: SourceFile, span: Span) -> Iterator[Rows]:
    """One of a pair by itself, as references."""
    lines = all_lines(source).with_columns(file=pl.lit(source.label))
    rows = with_ids(lines, source.format).select("line", "id", reference="words")
    if source.format == "sclite":
        rows = settle_alternatives(rows.with_columns(hypothesis=pl.lit(""))).drop("hypothesis")
    return batches_of(rows)


def with_ids(lines: pl.DataFrame, style: str) -> pl.DataFrame:
    """Each line's `words` and, unless the style is "text", its `id`."""
    if style == "text":
        return lines.rename({"text": "words"})
    parts = pl.col("text").str.extract_groups(_LAYOUTS[style]).struct.unnest()
    rows = _content(lines).select("file", "line", parts).select("file", "line", "id", "words")
    for file, line in rows.filter(pl.col("id").is_null())["file", "line"].rows():
        raise MishearError(f"{file}, line {line}: no (id) at the end of the line{IF_NO_IDS}")
    return rows


def guess_style(sides: list[pl.DataFrame]) -> str:
    texts = [_content(side)["text"] for side in sides]
    if not texts:
        return "text"

    def mostly(pattern: str) -> bool:
        return any(2 * side.str.contains(pattern).sum() > len(side) for side in texts)

    def all_distinct(pattern: str) -> bool:
        keys = [side.str.extract(pattern) for side in texts]
        return all(key.n_unique() == key.count() == len(key) > 1 for key in keys)

    # An id has a digit or an underscore, unlike "(laughs)"; or else, no two lines share it.
    if mostly(r"\([^\s()]*[0-9_][^()]*\)\z") or all_distinct(r"\(([^\s()]+)\)\z"):
        return "sclite"
    if mostly(r"\A[0-9]+ [0-9 ]+\z"):
        raise MishearError(f"these lines are digits, so the first of each {_ID_OR_WORD}")
    codes = [side.str.extract(_SHORT_CODE).drop_nulls() for side in texts]
    if mostly(_SHORT_CODE) and not any(map(_is_numbering, codes)):
        example = pl.concat(codes)[0]
        raise MishearError(f"most lines begin with the like of {example!r}, which {_ID_OR_WORD}")
    if mostly(r"\A\S*[0-9_]|\A\S+\t"):
        return "kaldi"
    if len(texts[0]) >= 20 and all_distinct(r"\A(\S+)"):
        raise MishearError(f"no two lines begin alike, so the first of each {_ID_OR_WORD}")
    return "text"


def _is_numbering(codes: pl.Series) -> bool:
    """As ids are: padded with zeros, on one stem of several letters, or counting as u1, u2, u3."""
    stems = codes.str.replace_all("[0-9]", "").unique()
    numbers = codes.str.extract("([0-9]+)").cast(pl.Int64).unique().sort().to_list()
    is_counting = numbers in (list(range(first, first + len(numbers))) for first in (0, 1))
    is_padded = 2 * codes.str.contains(r"\A\D*0[0-9]").sum() > len(codes)
    return is_padded or (len(stems) == 1 and (len(stems[0]) > 2 or is_counting))


def _content(lines: pl.DataFrame) -> pl.DataFrame:
    return lines.filter(pl.col("text") != "", ~pl.col("text").str.starts_with(";;"))


def settle_alternatives(pairs: pl.DataFrame) -> pl.DataFrame:
    """As sclite does, take the reading of `{ a / b / @ }` that is nearest to the other side."""
    said, heard = pairs["reference"].to_list(), pairs["hypothesis"].to_list()
    for row, (reference, hypothesis) in enumerate(zip(said, heard, strict=True)):
        said[row] = _nearest_reading(reference, hypothesis)
        heard[row] = _nearest_reading(hypothesis, said[row])
    return pairs.with_columns(reference=pl.Series(said), hypothesis=pl.Series(heard))


def _nearest_reading(text: str, other: str) -> str:
    while _ALTERNATIVES.search(text):  # Once for each level of nesting, from the inside.
        target = other.casefold().split()
        choices = [
            [
                "" if option.strip() == "@" else option
                for option in re.split(r"(?<=\s)/(?=\s)", part)
            ]
            if odd
            else [part]
            for place, part in enumerate(_ALTERNATIVES.split(text))
            for odd in [place % 2]
        ]
        chosen = [options[0] for options in choices]
        for start, stop in _runs(choices):
            before, after = " ".join(chosen[:start]), " ".join(chosen[stop:])
            chosen[start:stop] = min(
                product(*choices[start:stop]),
                key=lambda run: Levenshtein.distance(
                    " ".join([before, *run, after]).casefold().split(), target
                ),
            )
        text = " ".join(" ".join(chosen).split())
    return text


def _runs(choices: list[list[str]]) -> Iterator[tuple[int, int]]:
    """Neighbouring choices whose combinations are few enough to try them all."""
    start, combinations = 0, 1
    for place, options in enumerate(choices):
        if combinations * len(options) > _TRIED_TOGETHER:
            yield start, place
            start, combinations = place, 1
        combinations *= len(options)
    yield start, len(choices)
