"""Spoken to written: hypotheses as one recogniser would write them."""

from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.jit import bind, flat
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, hash_strings, to_arrow, to_strings
from mishear.text.expressions.languages import language_named
from mishear.text.speaking import Speech, matching, recent_speech, replace_rows
from mishear.text.writing.expressions import FENCE, Aside, ExpressionWriter
from mishear.text.writing.typesetting import Job, room_to_typeset, typeset
from mishear.text.writing.weights import Counts, fit_typography


class Writer:
    """A turn's key decides every choice, and must be the one that its reference was spoken by."""

    def __init__(self, habits: pl.DataFrame, vocabulary: list[str], language: str) -> None:
        counts, self.language = Counts(habits), language_named(language)
        self.expressions = ExpressionWriter(counts.rows("form"), self.language)
        digits = not self.expressions.only_words
        self.typography = pin(fit_typography(counts, vocabulary, self.language, digits))

    def write_lists(
        self, drafts: Any, lists: np.ndarray, references: Any, keys: np.ndarray
    ) -> tuple[pa.Array, np.ndarray]:
        """Turn `i` has the hypotheses `lists[i]` to `lists[i + 1]` of `drafts`, in spoken form.

        Gives them as written, and the lists, which lose what only writing has made a repeat.
        """
        owners = np.repeat(np.arange(len(keys)), np.diff(lists))
        drafts, references = to_arrow(to_strings(drafts)), to_arrow(to_strings(references))
        drafts, asides = self._set_aside(drafts, owners, references, keys)
        styles = keys ^ pc.utf8_length(references).to_numpy()  # Texts may share an id.
        job = self._typeset(to_strings(drafts), lists, styles)

        texts, pending = to_arrow(job.out), job.numeric.copy()
        pending[list(asides)] = True
        rows, finish = np.flatnonzero(pending), self.expressions.finish
        chosen = rows.tolist(), texts.take(rows).to_pylist(), keys[owners[rows]].tolist()
        written = [
            finish(text, asides.get(row), key) for row, text, key in zip(*chosen, strict=True)
        ]
        texts = replace_rows(texts, rows, written)
        if len(texts) == len(keys):
            return texts, lists
        kept = np.flatnonzero(job.repeated | ~_repeats(texts, owners))
        return texts.take(kept), np.searchsorted(kept, lists)

    def _set_aside(
        self, drafts: pa.Array, owners: np.ndarray, references: pa.Array, keys: np.ndarray
    ) -> tuple[pa.Array, dict[int, Aside]]:
        """For each draft whose reference has a written expression."""
        if not self.typography.digits:
            return drafts, {}
        has_clue = np.zeros(len(keys), bool)
        has_clue[matching(references, self.language.clue)] = True
        rows = np.flatnonzero(has_clue[owners])
        texts, said = drafts.take(rows).to_pylist(), references.take(owners[rows]).to_pylist()
        asides = [
            self.expressions.set_aside(text, recent_speech(self.language, reference, key), key)
            for text, reference, key in zip(texts, said, keys[owners[rows]].tolist(), strict=True)
        ]
        drafts = replace_rows(drafts, rows, [it.draft for it in asides])
        return drafts, dict(zip(rows.tolist(), asides, strict=True))

    def _typeset(self, drafts: Strings, lists: np.ndarray, styles: np.ndarray) -> Job:
        longest = int(np.diff(drafts.offsets).max(initial=0))
        job, done = room_to_typeset(self.typography, drafts, flat(lists), styles, longest), 0
        while (done := typeset(pin(job), done)) < len(styles):
            job = job._replace(out=Strings(np.tile(job.out.data, 2), job.out.offsets))
        return job


def _repeats(texts: pa.Array, owners: np.ndarray) -> np.ndarray:
    """Whether each text is already in its owner's list."""
    repeated = np.ones(len(texts), bool)
    repeated[np.unique(mix(owners, hash_strings(texts)), return_index=True)[1]] = False
    return repeated


class SingleWriter:
    """Writes one turn's list at a time, through the same loop, from buffers that are refilled."""

    def __init__(self, writer: Writer, drafts: Strings, lists: np.ndarray) -> None:
        self._typography, self._expressions = writer.typography, writer.expressions
        self._drafts, self._lists = drafts, lists
        self._make_room(1024)

    def _make_room(self, size: int) -> None:
        # Twice the size, as a placeholder may be longer than its words.
        copies = Strings(np.empty(2 * size, np.uint8), np.zeros_like(self._drafts.offsets))
        keys = np.zeros(1, np.int64)
        job = room_to_typeset(self._typography, copies, self._lists, keys, 2 * size)
        self._job, self._job_on_copies = pin(job._replace(drafts=self._drafts)), pin(job)
        self._typeset, self._room = bind(typeset, self._job, 0), size
        self._views = [it.data for it in (self._drafts.offsets, self._lists, keys, *job.out)]
        self._copy_views = [it.data for it in (*self._drafts, *copies)]

    def write(self, reference: str, speech: Speech | None, key: int) -> list[str]:
        """The drafts as they stand. `speech` is None if the reference has no written expression."""
        bounds, lists, keys, out, ends = self._views
        count, keys[0] = lists[1], key ^ len(reference)
        if bounds[count] > self._room:
            self._make_room(2 * bounds[count])
            return self.write(reference, speech, key)
        asides = self._set_aside(count, speech, key) if speech and self._typography.digits else None
        self._typeset(self._job_on_copies if asides else self._job, 0)
        texts = []
        for at in range(count):
            text = out[ends[at] : ends[at + 1]].tobytes().decode()
            if asides or FENCE in text:
                text = self._expressions.finish(text, asides[at] if asides else None, key)
            if text not in texts or self._job.repeated[at]:
                texts.append(text)
        return texts

    def _set_aside(self, count: int, speech: Speech, key: int) -> list[Aside]:
        drafts, bounds, copies, ends = self._copy_views
        asides = []
        for at in range(count):
            draft = drafts[bounds[at] : bounds[at + 1]].tobytes().decode()
            asides.append(self._expressions.set_aside(draft, speech, key))
            copy = asides[at].draft.encode()
            ends[at + 1] = ends[at] + len(copy)
            copies[ends[at] : ends[at + 1]] = copy
        return asides
