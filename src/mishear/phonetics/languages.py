"""Guess a language from its script and its commonest words."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from mishear.text.expressions.languages import vote

_LANGUAGE_OF_SCRIPT = {
    "ARABIC": "ar", "ARMENIAN": "hy", "BENGALI": "bn", "CJK": "zh", "CYRILLIC": "ru",
    "DEVANAGARI": "hi", "ETHIOPIC": "am", "GEORGIAN": "ka", "GREEK": "el", "GUJARATI": "gu",
    "GURMUKHI": "pa", "HANGUL": "ko", "HEBREW": "he", "HIRAGANA": "ja", "KANNADA": "kn",
    "KATAKANA": "ja", "MALAYALAM": "ml", "MYANMAR": "my", "ORIYA": "or", "SINHALA": "si",
    "TAMIL": "ta", "TELUGU": "te", "THAI": "th",
}  # fmt: skip
_ENOUGH_WORDS = 5_000
_KANA_SHARE = 0.02
_COMMONEST, _ENOUGH_VOTES = 100, 5


def language_of_script(word: str) -> str | None:
    """The commonest language that is written like `word`; None for Latin letters and digits."""
    return _LANGUAGE_OF_SCRIPT.get(unicodedata.name(word[:1] or " ", "").partition(" ")[0])


def primary_language(code: str) -> str:
    """`en` for `en-GB`."""
    return code.lower().replace("_", "-").partition("-")[0]


def guess_language(words: Iterable[str]) -> str:
    """From words, the commonest first. Latin letters are English unless those show otherwise."""
    first = list(islice(words, _ENOUGH_WORDS))
    code, agreeing = vote({word.lower() for word in first[:_COMMONEST]})
    latin = code if agreeing >= _ENOUGH_VOTES else "en"
    votes = Counter(language_of_script(word) or latin for word in first)
    if votes["ja"] > _KANA_SHARE * votes["zh"]:
        votes["ja"] += votes.pop("zh", 0)
    return min(votes, key=lambda language: (-votes[language], language), default="en")
