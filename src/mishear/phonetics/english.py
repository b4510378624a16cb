"""American English in one set of phones, whether from CMUdict, ARPAbet or espeak-ng."""

import re
from functools import cache
from pathlib import Path

import polars as pl

from mishear.forking import fork_safe
from mishear.phonetics.phones import STRESS

DICTIONARY = Path(__file__).with_name("cmudict") / "cmudict.parquet"

# A diphthong is a vowel and a glide, so that "right" is near "rot".
_VOWELS = {
    "AA": "ɑ", "AE": "æ", "AH": "ʌ", "AO": "ɔ", "AW": "a w", "AX": "ə", "AY": "a j", "EH": "ɛ",
    "ER": "ɜ ɹ", "EY": "e", "IH": "ɪ", "IY": "i", "OW": "o", "OY": "ɔ j", "UH": "ʊ", "UW": "u",
}  # fmt: skip
_CONSONANTS = {
    "CH": "tʃ", "DH": "ð", "G": "ɡ", "HH": "h", "JH": "dʒ", "NG": "ŋ", "R": "ɹ", "SH": "ʃ",
    "TH": "θ", "Y": "j", "ZH": "ʒ", **{letter: letter.lower() for letter in "BDFKLMNPSTVWZ"},
}  # fmt: skip
_STRESSES = {"": "", "0": "", "1": STRESS, "2": ""}

ARPABET = {
    **_CONSONANTS,
    **{name + n: mark + ipa for name, ipa in _VOWELS.items() for n, mark in _STRESSES.items()},
    "AH0": "ə",
    "ER0": "ə ɹ",
}

_FROM_ESPEAK = {
    "eɪ": "e", "oʊ": "o", "aɪ": "aj", "aʊ": "aw", "ɔɪ": "ɔj", "oː": "ɔ", "ɜː ɹ": "ɜɹ", "ɜː": "ɜɹ",
    "ɚ ɹ": "ɚ", "ɹ ɹ": "ɹ", "n̩": "ən", "ᵻ": "ɪ", "ɐ": "ə", "ɾ": "t", "ʔ": "t", "r": "ɹ", "x": "k",
    "ː": "", "ʲ": "",
}  # fmt: skip
_ESPEAK_HABITS = re.compile("|".join(_FROM_ESPEAK))


def like_cmudict(ipa: str) -> str:
    """espeak-ng's narrow transcription, in CMUdict's broad one."""
    return _ESPEAK_HABITS.sub(lambda found: _FROM_ESPEAK[found[0]], ipa)


@cache
@fork_safe
def cmudict() -> pl.DataFrame:
    """Each pronunciation of each word that is written with letters and apostrophes alone."""
    return pl.read_parquet(DICTIONARY, glob=False)
