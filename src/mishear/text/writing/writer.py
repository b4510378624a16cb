"""Spoken to written: hypotheses as one recogniser would write them."""

from typing import Any

import numpy as np
import pyarrow as pa

from mishear.compiled.jit import bind
from mishear.compiled.pinned import pin
from mishear.compiled.strings import Strings, to_arrow, to_strings
from mishear.text.expressions.languages import language_named
from mishear.text.speaking import Source, Speech, matching, replace_rows, speech_of
from mishear.text.writing.expressions import ExpressionWriter, put_back
from mishear.text.writing.typesetting import room_to_typeset, typeset
from mishear.text.writing.weights import Counts, fit_typography


class Writer:
    """A turn's key decides every choice, and must be the one that its reference was spoken by."""

    def __init__(self, habits: pa.Table, vocabulary: list[str], language: str) -> None:
        counts, self.language = Counts(habits), language_named(language)
        self.typography = fit_typography(counts, vocabulary, self.language)
        self.expressions = ExpressionWriter(counts.rows("form"), self.language)

    def write_many(
        self, drafts: Any, lists: np.ndarray, references: Any, keys: np.ndarray
    ) -> pa.Array:
        """Turn `i` has the hypotheses `lists[i]` to `lists[i + 1]` of `drafts`, in spoken form."""
        owners = np.repeat(np.arange(len(keys)), np.diff(lists))
        drafts, keys = to_arrow(to_strings(drafts)), keys[owners]
        if self.expressions.only_words:
            return self._typeset(drafts, keys)[0]
        references = to_arrow(to_strings(references))
        rows = np.flatnonzero(np.isin(owners, matching(references, self.language.clue)))
        sources, aside, parts = {}, {}, []
        chosen = drafts.take(rows).to_pylist(), references.take(owners[rows]).to_pylist()
        for row, draft, reference, key in zip(
            rows.tolist(), *chosen, keys[rows].tolist(), strict=True
        ):
            speech = speech_of(self.language, reference, key)
            draft, aside[row] = self.expressions.set_aside(draft, speech, key)
            sources[row] = speech.sources
            parts.append(draft)
        texts, numeric = self._typeset(replace_rows(drafts, rows, parts), keys)

        rows = np.union1d(rows, np.flatnonzero(numeric))
        chosen = texts.take(rows).to_pylist(), numeric[rows].tolist(), keys[rows].tolist()
        written = [
            self.finish(text, spoken, aside.get(row, []), sources.get(row, []), key)
            for row, text, spoken, key in zip(rows.tolist(), *chosen, strict=True)
        ]
        return replace_rows(texts, rows, written)

    def finish(
        self, text: str, numeric: int, aside: list[str], sources: list[Source], key: int
    ) -> str:
        """Write the expressions of a text that has been typeset."""
        if numeric:
            text = self.expressions.write_spoken(text, sources, key)
        return put_back(text, aside) if aside else text

    def _typeset(self, texts: pa.Array, keys: np.ndarray) -> tuple[pa.Array, np.ndarray]:
        drafts = to_strings(texts)
        longest = int(np.diff(drafts.offsets).max(initial=0))
        job, done = room_to_typeset(self.typography, drafts, keys, longest), 0
        while (done := typeset(pin(job), done, len(keys))) < len(keys):
            data, offsets = job.out
            job = job._replace(out=Strings(np.concatenate([data, np.empty_like(data)]), offsets))
        return to_arrow(job.out), job.numeric


class SingleWriter:
    """One thread's buffers for writing a text at a time, through the same loop."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._digits = writer, not writer.expressions.only_words
        self._make_room(1024)

    def _make_room(self, size: int) -> None:
        drafts = Strings(np.empty(size, np.uint8), np.zeros(2, np.int64))
        job = room_to_typeset(self._writer.typography, drafts, np.zeros(1, np.int64), size)
        self._job, self._room = pin(job), size
        self._typeset = bind(typeset, self._job, 0, 1)
        arrays = drafts.data, drafts.offsets, job.keys, job.out.data, job.out.offsets, job.numeric
        self._views = tuple(array.data for array in arrays)

    def write(self, draft: bytes | memoryview, speech: Speech | None, key: int) -> str:
        """`speech` is None if the reference has no written expression."""
        aside: list[str] = []
        if speech and self._digits:
            text, aside = self._writer.expressions.set_aside(str(draft, "utf-8"), speech, key)
            draft = text.encode()
        size = len(draft)
        if size > self._room:
            self._make_room(2 * size)
        data, bounds, keys, out, offsets, numeric = self._views
        data[:size], bounds[1], keys[0] = draft, size, key
        self._typeset(self._job, 0, 1)
        text = str(out[: offsets[1]], "utf-8")
        if self._digits and (aside or numeric[0]):
            return self._writer.finish(
                text, numeric[0], aside, speech.sources if speech else [], key
            )
        return text
