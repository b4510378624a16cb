"""What the channel knows of a language without logs: its words, their sounds and their order."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mishear.channels.contextual.shortlists import (
    CONTEXT_POWER,
    LONGEST_LIST,
    SOUND_POWER,
    Shortlists,
    beside,
    build_shortlists,
    by_sound,
    listed_under,
    usual_key,
)
from mishear.channels.contextual.sounds import pack_sounds, to_phrase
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
    order = np.argsort((-general.joint * STEPS_PER_NAT).astype(np.int16), kind="stable")
    written = ~np.isin(general.ngrams.ids, tokenise([OFFENSIVE.read_text("utf-8")]).ids)
    order = order[written[general.before[order]] & written[general.word[order]]]
    before, word, joint = general.before[order], general.word[order], general.joint[order]
    words = np.flatnonzero(written)[END_ROW + 1 :]
    inner = np.flatnonzero(np.minimum(before, word) > END_ROW)[:_PAIRS_BY_SOUND]
    parts = beside(sounds, before, word, np.exp(CONTEXT_POWER * joint))
    for size, phrases, logs in (
        (1, words, general.ngrams.alone[words]),
        (2, to_phrase(before[inner], word[inner], 0), joint[inner]),
    ):
        weights = np.exp(SOUND_POWER * logs)
        commonest = phrases[:LONGEST_LIST], weights[:LONGEST_LIST]
        parts.append(by_sound(sounds, phrases, weights))
        parts += [listed_under(usual_key(new, size), sounds, *commonest) for new in (0, 1)]
    return Language(general.spellings, sounds, general.ngrams, build_shortlists(parts))
