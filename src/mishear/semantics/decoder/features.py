"""What the decoder sees of a sentence, as 64-bit hashes.

A mention of a value counts as one word that names its slots, so that what is learned about
"thai food" holds for every cuisine. Where the system's question is known, each feature of the
sentence counts once alone and once with it. Features come in pairs, and are summed two at a time.
"""

import numpy as np

from mishear.compiled.jit import inline
from mishear.compiled.random import mix
from mishear.semantics.gazetteer import FIRST, KEY, NODE, SLOTS, STOP, Gazetteer
from mishear.text.tokens import END, START

PER_MENTION = 4
"""The features that end a sentence's list, for each mention: its wording and its neighbours."""

NOISE = 0x243F6A8885A308D3
"""Its weight for a label is the most that uniform noise adds to, or takes from, its score."""

_BIAS = 0x452821E638D01377
_ANY_VALUE = 0x3E5466CF34E90C6C
_WORDING, _TWO_BEFORE, _BEFORE, _AFTER = range(4)


def room_for_features(words: int, sentences: int = 1) -> np.ndarray:
    return np.empty((8 + PER_MENTION) * words + 6 * sentences, np.int64)


def wording_features(keys: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """The features that tell these wordings from others of the same slots."""
    asked = mix(np.unique(questions)[:, None], keys[None, :])
    return np.concatenate([keys, mix(_WORDING, keys), asked.ravel()])


@inline
def list_features(
    gazetteer: Gazetteer,
    ids: np.ndarray,
    start: int,
    stop: int,
    mentions: np.ndarray,
    first_mention: int,
    stop_mention: int,
    question: int,
    features: np.ndarray,
    count: int,
) -> int:
    """Append the features of `ids[start:stop]` to the `count` there are; return the new count."""
    previous, at, mention, opening = START, start, first_mention, count
    while at < stop:
        word = ids[at]
        at += 1
        if mention < stop_mention and mentions[mention, FIRST] < at:
            node = mentions[mention, NODE]
            word, at = gazetteer.nodes[node, SLOTS], mentions[mention, STOP]
            features[count] = gazetteer.nodes[node, KEY]
            features[count + 1] = _ANY_VALUE
            count += 2
            mention += 1
        features[count] = word
        features[count + 1] = mix(previous, word)
        count += 2
        previous = word
    features[count] = mix(previous, END)
    features[count + 1] = _BIAS
    count += 2
    for at in range(opening, count if question else opening):
        features[count] = mix(question, features[at])
        count += 1
    for mention in range(first_mention, stop_mention):
        first, after = mentions[mention, FIRST], mentions[mention, STOP]
        features[count] = mix(_WORDING, gazetteer.nodes[mentions[mention, NODE], KEY])
        features[count + 1] = mix(_TWO_BEFORE, ids[first - 2] if first - 2 >= start else START)
        features[count + 2] = mix(_BEFORE, ids[first - 1] if first > start else START)
        features[count + 3] = mix(_AFTER, ids[after] if after < stop else END)
        count += PER_MENTION
    return count
