"""The readings of kanji, from pykakasi. It is under the GPL, and so in the extra `ja`."""

from functools import cache
from importlib.util import find_spec


def readings(kanji: str) -> list[str]:
    """In kana. Without pykakasi there are none."""
    if not _installed():
        return []
    from pykakasi.kanji import Kanwa

    return [kana for kana, _ in (Kanwa().load(kanji) or {}).get(kanji, [])]


def lacking_for(language: str) -> str | None:
    """What must be installed to pronounce all of this language, if anything."""
    if language == "ja" and not _installed():
        return 'the readings of kanji: run pip install ".[ja]" in a clone of mishear'
    return None


@cache
def _installed() -> bool:
    return find_spec("pykakasi") is not None
