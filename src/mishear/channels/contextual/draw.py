"""The contextual channel's walk along a reference."""

from typing import NamedTuple

import numpy as np

from mishear.channels.contextual.factors import Factors, odds_of, weigh, weigh_context
from mishear.channels.contextual.features import (
    EDGE,
    History,
    Surroundings,
    advance,
    sentence_feature,
    shape_features,
    went_wrong,
    word_at,
    word_features,
)
from mishear.channels.contextual.invention import Invention, Neighbours, invent
from mishear.channels.contextual.pairs import (
    Pairs,
    expect_pair,
    familiarity,
    said_word,
    written_word,
)
from mishear.channels.contextual.recall import Recall, recall
from mishear.channels.contextual.steps import DELETE, INSERT, KEEP, KINDS, MERGE, SPLIT, SWAP, Step
from mishear.channels.contextual.whole_turns import (
    UNRELATED,
    WholeTurns,
    garble_key,
    recall_whole,
    sentence_key,
)
from mishear.channels.driver import Job, Utterance, emit, hear_rows, most_words
from mishear.compiled.jit import inline, kernel
from mishear.compiled.lookup import expect
from mishear.compiled.random import mix, uniform
from mishear.text.spelling import KEPT, Hearing, Said

_AHEAD = 4


class Tables(NamedTuple):
    factors: Factors
    profiles: np.ndarray
    """Of each word of the vocabulary, and last of any other."""
    pairs: Pairs
    recall: Recall
    invention: Invention
    whole_turns: WholeTurns
    neighbours: Neighbours


@inline
def draw(
    tables: Tables,
    turn: Utterance,
    start: int,
    stop: int,
    key: int,
    odds: float,
    hearing: Hearing,
    size: int,
) -> int:
    said, pairs = turn.said, tables.pairs
    usual, burst = weigh_context(tables.factors, turn)
    usual, familiar = weigh(tables.factors, usual, sentence_feature(turn.signature))
    place, history, likeness = start, History(KINDS, 0, 0, 0, 0), 0.0
    before, first, edits, related = said_word(pairs, said, start - 1), size, 0, False
    insertions, count = most_words(stop - start) - 3 * (stop - start), 0
    fetched = start
    while place < stop:
        while fetched < min(place + _AHEAD, stop):
            _fetch(tables, turn, fetched)
            fetched += 1
        wrong, profile = went_wrong(history), _profile(tables, said, place)
        word, right = said_word(pairs, said, place), said_word(pairs, said, place + 1)
        if wrong:
            expect_pair(pairs, before, word)
            expect_pair(pairs, before, right)
            for feature in word_features(said, place, history, before.id, turn.signature)[5:]:
                expect(tables.factors.hashed, feature)
        around = Surroundings(
            profile,
            _profile(tables, said, place + 1),
            familiarity(pairs, before, word) if wrong else 0,
            familiarity(pairs, before, right),
            likeness,
        )
        count += 1
        # A hard dialogue is what starts errors; once they have started, the history shows it.
        total = usual if history.errors else usual + burst
        kind = _choose_kind(
            _weigh_step(tables.factors, total, turn, place, history, before.id, around, familiar),
            1.0 if wrong else odds,  # The dial changes how often errors begin, not how they go on.
            min(stop, said.size) - place,
            insertions > 0,
            uniform(key, count),
        )
        following, written, likeness = place + (kind != INSERT) + (kind == MERGE), size, 0.0
        if kind == KEEP:
            if place < said.size:
                size, before, related = emit(hearing, size, KEPT, place), word, True
        else:
            if kind != DELETE:
                after = said_word(pairs, said, following)
                step = Step(kind, place, int(wrong), profile & 7, word.id, right.id, before, after)
                size, likeness = _write(tables, said, step, mix(key, -count), hearing, size)
                if size < 0:
                    return size
                if size > written:
                    before = written_word(pairs, hearing.words[size - 1])
            edits += max(following - place, size - written)
            related |= likeness >= UNRELATED
            insertions -= kind == INSERT
        place, history = following, advance(history, kind)

    if edits and start == 0 and stop > said.size:
        case = sentence_key(turn.signature, edits)
        whole = recall_whole(tables.whole_turns, case, key, hearing, first)
        if whole < 0 and not related:
            case = garble_key(said.size, size - first)
            whole = recall_whole(tables.whole_turns, case, key, hearing, first)
        return size if whole < 0 else whole
    return size


@inline
def _fetch(tables: Tables, turn: Utterance, place: int) -> None:
    """Ask early for what this step will look up if all before it is heard right."""
    said = turn.said
    features = word_features(said, place, History(KINDS, 0, 0, 0, 0), 0, turn.signature)
    for at in range(4):
        expect(tables.factors.hashed, features[at])
    expect(tables.pairs.counts, mix(word_at(said, place - 1), word_at(said, place + 1)))


@inline
def _profile(tables: Tables, said: Said, place: int) -> int:
    return tables.profiles[said.rows[place]] if place < said.size else EDGE


@inline
def _weigh_step(
    factors: Factors,
    total: int,
    turn: Utterance,
    place: int,
    history: History,
    before: int,
    around: Surroundings,
    familiar: bool,
) -> int:
    """A feature is not looked up where a wider one that it implies was not found."""
    for shape in shape_features(turn.said, place, history, around):
        total += factors.shapes[np.uint64(shape)]
    word, left, right, both, here, word_in_run, pair_in_run, heard_in_run = word_features(
        turn.said, place, history, before, turn.signature
    )
    total, known = weigh(factors, total, word)
    if known:
        total, leftward = weigh(factors, total, left)
        total, rightward = weigh(factors, total, right)
        if leftward and rightward:
            total = weigh(factors, total, both)[0]
        if familiar:
            total = weigh(factors, total, here)[0]
    if went_wrong(history):
        for feature in (word_in_run, pair_in_run, heard_in_run):
            total = weigh(factors, total, feature)[0]
    return total


@inline
def _choose_kind(total: int, dial: float, words_left: int, can_insert: bool, chance: float) -> int:
    insert = odds_of(total, INSERT) * can_insert
    merge = odds_of(total, MERGE) * (words_left > 1)
    delete, swap = odds_of(total, DELETE), odds_of(total, SWAP)
    errors = dial * ((delete + swap + odds_of(total, SPLIT)) * (words_left > 0) + insert + merge)
    chance *= 1 + errors
    if chance >= errors:
        return KEEP
    chance = chance / dial - insert
    if chance < 0 or words_left == 0:
        return INSERT
    if chance < merge:
        return MERGE
    return DELETE if chance < merge + delete else SWAP if chance < merge + delete + swap else SPLIT


@inline
def _write(
    tables: Tables, said: Said, step: Step, key: int, hearing: Hearing, size: int
) -> tuple[int, float]:
    """The hearing's new size, or `lacking`, and the error's likeness."""
    near = tables.neighbours
    row = recall(tables.recall, tables.pairs, near.candidates, step, key)
    if row < 0:
        return invent(tables.invention, tables.pairs, near, said, step, ~key, hearing, size)
    for at in range(3):
        if tables.recall.targets[row, at] >= 0:
            size = emit(hearing, size, tables.recall.targets[row, at], step.place)
    return size, np.float64(tables.recall.traits[row, 0])


@kernel
def loop(tables: Tables, job: Job, odds: float, first: int) -> tuple[int, int]:
    return hear_rows(draw, tables, job, odds, first)
