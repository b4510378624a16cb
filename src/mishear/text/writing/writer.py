"""Spoken to written: hypotheses as one recogniser would write them."""

from typing import Any

import numpy as np
import pyarrow as pa

from mishear.compiled.jit import bind
from mishear.compiled.pinned import pin
from mishear.compiled.strings import Strings, to_arrow, to_strings
from mishear.text.expressions.languages import language_named, split_text
from mishear.text.speaking import matching, readings, replace_rows
from mishear.text.writing.expressions import ExpressionWriter, Written
from mishear.text.writing.typesetting import room_to_typeset, typeset
from mishear.text.writing.weights import Counts, fit_typography


class Writer:
    """A turn's key decides every choice, and must be the one that its reference was spoken by."""

    def __init__(self, habits: pa.Table, vocabulary: list[str], language: str) -> None:
        counts, self.language = Counts(habits), language_named(language)
        self.typography = fit_typography(counts, vocabulary, self.language)
        self._expressions = ExpressionWriter(counts.rows("form"), self.language)

    def write_many(
        self, drafts: Any, lists: np.ndarray, references: Any, keys: np.ndarray
    ) -> pa.Array:
        """Turn `i` has the hypotheses `lists[i]` to `lists[i + 1]` of `drafts`, in spoken form."""
        owners = np.repeat(np.arange(len(keys)), np.diff(lists))
        drafts, references, keys = (
            to_strings(drafts),
            to_arrow(to_strings(references)),
            keys[owners],
        )
        longest = int(np.diff(drafts.offsets).max(initial=0))
        job, done = room_to_typeset(self.typography, drafts, keys, longest), 0
        while (done := typeset(pin(job), done, len(keys))) < len(keys):
            data, offsets = job.out
            job = job._replace(out=Strings(np.concatenate([data, np.empty_like(data)]), offsets))
        texts = to_arrow(job.out)
        if self._expressions.only_words:
            return texts
        clued = np.zeros(len(references), np.uint8)
        clued[matching(references, self.language.clue)] = 1
        rows = np.flatnonzero(job.numeric | clued[owners])
        chosen = (
            texts.take(rows).to_pylist(),
            references.take(owners[rows]).to_pylist(),
            keys[rows].tolist(),
        )
        return replace_rows(texts, rows, list(map(self.write_expressions, *chosen)))

    def write_expressions(self, text: str, reference: str, key: int) -> str:
        if self._expressions.only_words:
            return text
        return self._expressions.write(text, self._inputs(reference, key), key)

    def _inputs(self, reference: str, key: int) -> list[Written]:
        found = self.language.find_written(reference)
        return [
            Written(expression, reference[start:stop], split_text(words.lower())[1::2])
            for (start, stop, expression), words in zip(
                found, readings(self.language, reference, found, key), strict=True
            )
        ]


class SingleWriter:
    """One thread's buffers for writing a text at a time, through the same loop."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._make_room(1024)

    def _make_room(self, size: int) -> None:
        drafts = Strings(np.empty(size, np.uint8), np.zeros(2, np.int64))
        job = room_to_typeset(self._writer.typography, drafts, np.zeros(1, np.int64), size)
        self._job, self._room = pin(job), size
        self._typeset = bind(typeset, self._job, 0, 1)
        arrays = drafts.data, drafts.offsets, job.keys, job.out.data, job.out.offsets, job.numeric
        self._views = tuple(array.data for array in arrays)

    def write(self, draft: memoryview, reference: str, key: int) -> str:
        """`reference` may be left empty if it has no written expression."""
        size = len(draft)
        if size > self._room:
            self._make_room(2 * size)
        data, bounds, keys, out, offsets, numeric = self._views
        data[:size], bounds[1], keys[0] = draft, size, key
        self._typeset(self._job, 0, 1)
        text = str(out[: offsets[1]], "utf-8")
        if reference or numeric[0]:
            return self._writer.write_expressions(text, reference, key)
        return text
