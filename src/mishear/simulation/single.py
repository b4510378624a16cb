"""Hear one turn at a time through the batch loops, with a batch of one that is refilled."""

import re
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import numpy as np

from mishear.channels.base import Grammar
from mishear.channels.batch import Hypotheses, References
from mishear.compiled.jit import bind, kernel
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, hash_bytes
from mishear.confidence.cells import BY_ACT, Cells
from mishear.confidence.drawing import Scoring, draw_scores
from mishear.corpus.keys import CONTEXT, QUESTION, SAYING, turn_key
from mishear.errors import MishearError
from mishear.semantics.questions import question_hash
from mishear.simulation.blocks import Blocks
from mishear.simulation.heard import Heard
from mishear.text.acts import same_act
from mishear.text.speaking import speech_of
from mishear.text.writing.writer import SingleWriter

_NO_CONTEXT = (None,) * len(CONTEXT)


class SingleCalls:
    """One thread's buffers. They are written through memoryviews, which is quicker than NumPy."""

    def __init__(self, blocks: Blocks) -> None:
        self._channel, self._seed = blocks.channel, blocks.settings.seed
        self._nbest = blocks.settings.nbest or 1
        self._decode = blocks.decoder.decode if blocks.decoder else None
        self._by_act = self._decode is not None and BY_ACT in blocks.channel.confidence_levels
        self._writer, self._language = blocks.writer, blocks.writer.language
        self._find_clue = re.compile(self._language.clue).search
        self._keys = np.zeros(2, np.int64)
        self._turn_keys = self._keys.data
        self._context, self._fields = np.zeros((1, len(CONTEXT)), np.int64), _NO_CONTEXT
        self._hashes, self.act_key = self._context[0].data, 0
        self._understood, self._scores = np.full(1, -1), np.empty(self._nbest)
        self._set_key = bind(_set_key, 0, 0, b"", self._keys)
        self._score = draw_scores
        self._cells: Cells | None = None
        self._heard: Hypotheses | None = None
        self._drafts: Hypotheses | None = None
        self._make_room(1024)

    def _make_room(self, size: int) -> None:
        texts = Strings(np.empty(size, np.uint8), np.array([0, size], np.int64))
        self._batch = References(texts, self._keys[:1], self._keys[1:], self._context)
        self._listen = self._channel.listener(self._batch, self._nbest)
        self._text, self._bounds, self._room = texts.data.data, texts.offsets.data, size

    def begin(self, turn_id: object, sample: int, fields: tuple[Any, ...]) -> None:
        """Take up a turn. The last field is its system act."""
        if fields != self._fields:
            self._fields = fields
            for at, value in enumerate(fields[:QUESTION]):
                self._hashes[at] = _hash_value(value)
            self._hashes[QUESTION] = question_hash(fields[QUESTION])
        self.act_key = self._set_key(self._seed, sample, str(turn_id).encode(), self._keys)

    def hear(self, act: str | None, text: str, odds: float, grammar: Grammar) -> Heard:
        key = self._turn_keys[0]
        try:
            text = normalize("NFC", text).strip()
            clue = grammar is None and self._find_clue(text)
            speech = speech_of(self._language, text, key) if clue else None
            encoded = (speech.text if speech else text).encode()
        except (TypeError, UnicodeEncodeError):
            raise MishearError(f"what was said must be Unicode text, not {text!r:.40}") from None
        size = len(encoded)
        if size > self._room:
            self._make_room(2 * size)
        self._text[:size] = encoded
        self._bounds[1] = size

        heard, cells = self._listen(odds, grammar), self._channel.cells(grammar)
        if heard is not self._heard or cells is not self._cells:
            self._follow(heard, cells)
        if grammar is not None:  # Its phrases are given back as they are written.
            data, ends = heard.texts.data.data, heard.texts.offsets.data
            hypotheses = [str(data[ends[i] : ends[i + 1]], "utf-8") for i in range(self._lists[1])]
        else:
            if heard is not self._drafts:
                self._drafts = heard
                self._write = SingleWriter(self._writer, heard.texts, heard.offsets).write
            hypotheses = self._write(text, speech, key)
        count = self._lists[1] = len(hypotheses)

        decode, asked = self._decode, self._fields[QUESTION]
        decoding = decode, asked, self.act_key
        acts = decode(hypotheses, asked, self.act_key) if decode and act is not None else None
        if cells is None:
            return Heard(act, text, hypotheses, [None] * count, acts, decoding)
        if self._by_act:
            self._understood[0] = same_act(act, acts[0]) if acts and act else -1
        self._score(self._scoring)
        return Heard(act, text, hypotheses, self._scores.tolist()[:count], acts, decoding)

    def _follow(self, heard: Hypotheses, cells: Cells | None) -> None:
        self._heard, self._cells = heard, cells
        self._lists = heard.offsets.data
        if cells is not None:
            turn = self._batch.keys, self._context, heard.offsets, heard.error_features
            self._scoring = pin(Scoring(cells, *turn, self._understood, self._scores))
            if self._score is draw_scores:
                self._score = bind(draw_scores, self._scoring)


@lru_cache(maxsize=4096, typed=True)
def _hash_value(value: object) -> int:
    return 0 if value is None else _hash_text(str(value).encode())


@kernel
def _hash_text(text: bytes) -> int:
    return hash_bytes(text, 0, len(text))


@kernel
def _set_key(seed: int, sample: int, turn_id: bytes, keys: np.ndarray) -> int:
    keys[0], keys[1] = turn_key(seed, sample, hash_bytes(turn_id, 0, len(turn_id)))
    return mix(keys[0], SAYING)
