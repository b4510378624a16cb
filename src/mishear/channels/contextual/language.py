"""What the channel knows of a language without logs: its words, their sounds and their order."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mishear.channels.contextual import filing
from mishear.channels.contextual.filing import Listed, Weighed
from mishear.channels.contextual.shortlists import Shortlists, usual_key
from mishear.channels.contextual.sounds import pack_sounds, to_phrase
from mishear.compiled.jit import flat
from mishear.compiled.strings import Strings
from mishear.language.general import (
    END_ROW,
    OFFENSIVE,
    STEPS_PER_NAT,
    Ngrams,
    general_english,
    no_general_language,
)
from mishear.text.tokens import tokenise

_PAIRS_BY_SOUND = 80_000


class Language(NamedTuple):
    """Its rows are the first of the lexicon."""

    spellings: Strings
    sounds: np.ndarray
    ngrams: Ngrams
    lists: Shortlists


@cache
def general_language(english: bool) -> Language:
    general = general_english() if english else no_general_language()
    sounds = pack_sounds(general.spellings, general.pronunciations)
    written = ~np.isin(general.ngrams.ids, tokenise([OFFENSIVE.read_text("utf-8")]).ids)
    order = np.argsort(-general.joint, kind="stable")
    order = order[(written[general.before] & written[general.word])[order]]
    before, word = general.before[order], general.word[order]
    joint, alone = general.joint[order], general.ngrams.alone
    words = np.flatnonzero(written)[END_ROW + 1 :]
    inner = np.flatnonzero(np.minimum(before, word) > END_ROW)[:_PAIRS_BY_SOUND]
    by_sound = (
        Weighed(words, _power(alone[words], filing.SOUND_POWER)),
        Weighed(
            to_phrase(flat(before[inner]), flat(word[inner]), 0),
            _power(joint[inner], filing.SOUND_POWER),
        ),
    )
    listed = filing.beside(len(sounds), before, word, _power(joint, filing.CONTEXT_POWER))
    for size, (phrases, weights) in enumerate(by_sound, 1):
        commonest = Weighed(phrases[: filing.LONGEST_LIST], weights[: filing.LONGEST_LIST])
        only = np.zeros_like(commonest.phrases)
        listed += [Listed(usual_key(np.array([new]), size), only, commonest) for new in (0, 1)]
    lists = filing.build_shortlists(sounds, by_sound, listed)
    return Language(general.spellings, sounds, general.ngrams, lists)


def _power(logs: np.ndarray, power: float) -> np.ndarray:
    """Of probabilities that are given as logarithms, in steps."""
    return np.exp(-np.arange(1024) * power / STEPS_PER_NAT).astype(np.float32)[-logs]
