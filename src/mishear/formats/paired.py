"""References in one file and hypotheses in another: Kaldi's, sclite's, or parallel lines."""

import re
from collections.abc import Iterator
from itertools import product

import polars as pl
from rapidfuzz.distance import Levenshtein

from mishear.errors import MishearError
from mishear.formats.lines import Cutting, read_lines
from mishear.formats.names import PAIRED_FORMATS
from mishear.formats.rows import BATCH_ROWS, Rows, Source, Span
from mishear.formats.settings import check_choice

_LAYOUTS = {
    "kaldi": r"\A(?<id>\S+)\s*(?<words>.*)\z",
    "sclite": r"\A(?<words>.*)\((?<id>[^\s()]+)(?:\s+-?[0-9.]+)?\)\z",
}
# Other braces, as in n^{o}, and other slashes, as in and/or, are letters.
_ALTERNATIVES = re.compile(r"\{(?=(?:[^{}]|\{[^{}\s]*\})*?\s/\s)((?:[^{}]|\{[^{}\s]*\})*)\}")
_TRIED_TOGETHER = 256
_IF_NO_IDS = " (for lines without ids, add --input-format text)"


def read_paired(source: Source, span: Span) -> Iterator[Rows]:
    """`source` holds the references, and its layout is the source of the hypotheses."""
    sources = source, source.layout
    sides = [_lines(side) for side in sources]
    style = source.settings.format or _style(*sides)
    check_choice("format of paired files", style, PAIRED_FORMATS)
    if style == "text":
        pairs = _join_by_line(sides, sources)
    else:
        keyed = [_with_ids(side, style, file) for side, file in zip(sides, sources, strict=True)]
        pairs = _join_by_id(keyed, sources)
    return _batches(_settle_alternatives(pairs) if style == "sclite" else pairs)


def read_keyed(source: Source, span: Span) -> Iterator[Rows]:
    """One of a pair by itself, as references."""
    rows = _with_ids(_lines(source), source.format, source).select("line", "id", reference="words")
    if source.format == "sclite":
        readings = [_nearest_reading(text, "") for text in rows["reference"]]
        rows = rows.with_columns(reference=pl.Series(readings, dtype=pl.String))
    return _batches(rows)


def _batches(rows: pl.DataFrame) -> Iterator[Rows]:
    for batch in rows.iter_slices(BATCH_ROWS):
        yield Rows(batch.drop("line").to_arrow(), batch["line"].to_numpy())


def _lines(source: Source) -> pl.DataFrame:
    """Every line, blank ones too."""
    frames = [pl.DataFrame(schema={"line": pl.Int64, "text": pl.String})]
    for records in read_lines(source, Span(), Cutting(content="")):
        for fault in records.faults:
            raise MishearError(f"{source.label}, line {fault.place}: {fault.cause}")
        frames.append(pl.DataFrame({"line": records.places, "text": records.texts}))
    return pl.concat(frames).with_columns(pl.col("text").str.strip_chars())


def _content(lines: pl.DataFrame) -> pl.DataFrame:
    return lines.filter(pl.col("text") != "", ~pl.col("text").str.starts_with(";;"))


def _style(*sides: pl.DataFrame) -> str:
    texts = [_content(side)["text"] for side in sides]

    def mostly(pattern: str) -> bool:
        return any(2 * side.str.contains(pattern).sum() > len(side) for side in texts)

    def all_distinct(pattern: str) -> bool:
        keys = [side.str.extract(pattern) for side in texts]
        return all(key.n_unique() == key.count() == len(key) > 1 for key in keys)

    # An id has a digit or an underscore, unlike "(laughs)"; or else, no two lines share it.
    if mostly(r"\([^\s()]*[0-9_][^()]*\)\z") or all_distinct(r"\(([^\s()]+)\)\z"):
        return "sclite"
    if mostly(r"\A\S*[0-9_]|\A\S+\t") or (len(texts[0]) >= 20 and all_distinct(r"\A(\S+)")):
        return "kaldi"
    return "text"


def _join_by_line(sides: list[pl.DataFrame], sources: tuple[Source, Source]) -> pl.DataFrame:
    size = max(
        side.filter(pl.col("text") != "")["line"].to_numpy().max(initial=0) for side in sides
    )
    said, heard = sides
    if min(len(said), len(heard)) < size:
        raise MishearError(
            f"{sources[0].label} has {len(said):,} lines and {sources[1].label} has "
            f"{len(heard):,}: files without ids are paired line by line"
        )
    return said.head(size).select("line", reference="text", hypothesis=heard["text"].head(size))


def _with_ids(lines: pl.DataFrame, style: str, source: Source) -> pl.DataFrame:
    parts = pl.col("text").str.extract_groups(_LAYOUTS[style]).struct.unnest()
    key = pl.col("id").str.normalize("NFC")
    frame = _content(lines).select("line", parts)
    frame = frame.with_columns(key=key.str.to_lowercase() if style == "sclite" else key)
    for line, name in frame.filter(key.is_null() | ~pl.col("key").is_first_distinct())[
        "line", "id"
    ].rows():
        cause = f"the id {name!r} is used again" if name else "no (id) at the end of the line"
        raise MishearError(f"{source.label}, line {line}: {cause}{_IF_NO_IDS}")
    return frame


def _join_by_id(sides: list[pl.DataFrame], sources: tuple[Source, Source]) -> pl.DataFrame:
    complaints = []
    for side, other, source in zip(sides, sides[::-1], sources, strict=True):
        alone = side.join(other, on="key", how="anti", maintain_order="left")["id"]
        if len(alone):
            ids = "1 id is" if len(alone) == 1 else f"{len(alone):,} ids are"
            complaints.append(f"{ids} only in {source.label} (first {alone[0]!r})")
    if complaints:
        raise MishearError(" and ".join(complaints))
    pairs = sides[0].join(sides[1], on="key", maintain_order="left")
    return pairs.select("line", "id", reference="words", hypothesis="words_right")


def _settle_alternatives(pairs: pl.DataFrame) -> pl.DataFrame:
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
