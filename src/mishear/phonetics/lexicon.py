"""Read a user's pronunciations from a Kaldi or CMUdict lexicon."""

import re
from pathlib import Path

import polars as pl

from mishear.errors import MishearError
from mishear.phonetics.english import ARPABET
from mishear.phonetics.phones import read_ipa

LEXICON = pl.Schema({"word": pl.String, "pronunciation": pl.String})

_COMMENT = re.compile(r"^;;;.*|\s#.*")
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")
_PROBABILITY = re.compile(r"\d*\.?\d+(e-?\d+)?")
_SILENCES = {"SIL", "SPN", "NSN", "LAU", "OOV"}
_ALLOPHONES = {
    "AX-H": "AX", "AXR": "ER0", "DX": "T", "EL": "AX L", "EM": "AX M", "EN": "AX N", "ENG": "AX NG",
    "HV": "HH", "IX": "IH", "NX": "N", "Q": "T", "UX": "UW", "WH": "W",
}  # fmt: skip
"""The phones that TIMIT and Switchboard add to ARPAbet, as CMUdict would write them."""
_ARPABET = ARPABET | {
    name + stress: " ".join(ARPABET[phone] for phone in phones.split())
    for name, phones in _ALLOPHONES.items()
    for stress in ("", "0")
}


def read_lexicon(path: str | Path) -> pl.DataFrame:
    try:
        return parse_lexicon(Path(path).read_text("utf-8-sig"), str(path))
    except (OSError, UnicodeDecodeError) as error:
        raise MishearError(f"{path}: cannot read the lexicon: {error}") from error


def parse_lexicon(text: str, name: str) -> pl.DataFrame:
    """Lines of a word and its phones, all in ARPAbet or all in IPA. Silence has no phones."""
    entries = {}
    for number, line in enumerate(text.splitlines(), 1):
        if fields := _COMMENT.sub("", line).split():
            while fields[1:] and _PROBABILITY.fullmatch(fields[1]):
                del fields[1]
            if not fields[1:]:
                raise MishearError(f"{name}, line {number}: {fields[0]!r} has no phones")
            phones = [phone for phone in fields[1:] if phone.upper() not in _SILENCES]
            entries[number] = (_VARIANT.sub("", fields[0]), phones)
    if not entries:
        raise MishearError(f"{name}: the lexicon is empty")

    symbols = {phone for _, phones in entries.values() for phone in phones}
    # Single letters are common to both alphabets, so the other symbols decide.
    arpabet = {symbol for symbol in symbols if symbol.upper() in _ARPABET}
    is_arpabet = sum(len(symbol) > 1 for symbol in arpabet) >= len(symbols - arpabet)
    ipa = {s: _ARPABET.get(s.upper(), "") if is_arpabet else " ".join(read_ipa(s)) for s in symbols}
    strange = {s for s in symbols if not ipa[s] or (not is_arpabet and s != s.lower())}
    # In ARPAbet with one mistyped phone, that phone is the one to name.
    blamed = strange - arpabet or strange
    for number, (_, phones) in entries.items():
        if wrong := blamed.intersection(phones):
            raise MishearError(
                f"{name}, line {number}: cannot read the phone {min(wrong)!r}:"
                " write the whole lexicon in ARPAbet or in IPA"
            )
    rows = [(word, " ".join(ipa[phone] for phone in phones)) for word, phones in entries.values()]
    return pl.DataFrame(rows, LEXICON, orient="row")
