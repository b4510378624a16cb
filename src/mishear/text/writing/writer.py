"""Spoken to written: hypotheses as one recogniser would write them."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.jit import bind
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix
from mishear.compiled.strings import Strings, hash_strings, to_arrow, to_strings
from mishear.text.expressions.languages import language_named
from mishear.text.speaking import Source, Speech, matching, replace_rows, speech_of
from mishear.text.writing.expressions import ExpressionWriter, put_back
from mishear.text.writing.rewording import LOWER_ENTRY, REPEAT, TOP
from mishear.text.writing.typesetting import room_to_typeset, typeset
from mishear.text.writing.weights import Counts, fit_typography


class Writer:
    """A turn's key decides every choice, and must be the one that its reference was spoken by."""

    def __init__(self, habits: pa.Table, vocabulary: list[str], language: str) -> None:
        counts, self.language = Counts(habits), language_named(language)
        self.expressions = ExpressionWriter(counts.rows("form"), self.language)
        digits = not self.expressions.only_words
        self.typography = fit_typography(counts, vocabulary, self.language, digits)

    def write_lists(
        self, drafts: Any, lists: np.ndarray, references: Any, keys: np.ndarray
    ) -> tuple[pa.Array, np.ndarray]:
        """Turn `i` has the hypotheses `lists[i]` to `lists[i + 1]` of `drafts`, in spoken form.

        Gives them as written, and the lists, which lose what only writing has made a repeat.
        """
        owners = np.repeat(np.arange(len(keys)), np.diff(lists))
        drafts, references = to_arrow(to_strings(drafts)), to_arrow(to_strings(references))
        if len(drafts) == len(keys):
            return self._write(drafts, np.full(len(keys), TOP), owners, references, keys), lists
        repeated = _repeats(drafts, owners)
        roles = np.where(repeated, REPEAT, LOWER_ENTRY)
        roles[lists[:-1]] = TOP
        texts = self._write(drafts, roles, owners, references, keys)
        kept = np.flatnonzero(repeated | ~_repeats(texts, owners))
        return texts.take(kept), np.searchsorted(kept, lists)

    def _write(
        self,
        drafts: pa.Array,
        roles: np.ndarray,
        owners: np.ndarray,
        references: pa.Array,
        keys: np.ndarray,
    ) -> pa.Array:
        styles = style_key(keys, pc.utf8_length(references).to_numpy())[owners]
        if self.expressions.only_words:
            return self._typeset(drafts, styles, roles)[0]
        keys = keys[owners]
        rows = np.flatnonzero(np.isin(owners, matching(references, self.language.clue)))
        sources, aside, parts = {}, {}, []
        texts, said = drafts.take(rows).to_pylist(), references.take(owners[rows]).to_pylist()
        chosen = rows.tolist(), texts, said, keys[rows].tolist()
        for row, draft, reference, key in zip(*chosen, strict=True):
            speech = speech_of(self.language, reference, key)
            draft, aside[row] = self.expressions.set_aside(draft, speech, key)
            sources[row] = speech.sources
            parts.append(draft)
        drafts, numeric = self._typeset(replace_rows(drafts, rows, parts), styles, roles)

        rows = np.union1d(rows, np.flatnonzero(numeric))
        texts = drafts.take(rows).to_pylist()
        chosen = rows.tolist(), texts, numeric[rows].tolist(), keys[rows].tolist()
        written = [
            self.finish(text, spoken, aside.get(row, []), sources.get(row, []), key)
            for row, text, spoken, key in zip(*chosen, strict=True)
        ]
        return replace_rows(drafts, rows, written)

    def finish(
        self, text: str, numeric: int, aside: list[str], sources: list[Source], key: int
    ) -> str:
        """Write the expressions of a text that has been typeset."""
        if numeric:
            text = self.expressions.write_spoken(text, sources, key)
        return put_back(text, aside) if aside else text

    def _typeset(
        self, texts: pa.Array, keys: np.ndarray, roles: np.ndarray
    ) -> tuple[pa.Array, np.ndarray]:
        drafts = to_strings(texts)
        longest = int(np.diff(drafts.offsets).max(initial=0))
        job, done = room_to_typeset(self.typography, drafts, keys, longest), 0
        job.roles[:] = roles
        while (done := typeset(pin(job), done, len(keys))) < len(keys):
            data, offsets = job.out
            job = job._replace(out=Strings(np.concatenate([data, np.empty_like(data)]), offsets))
        return to_arrow(job.out), job.numeric


def style_key(key: Any, reference_length: Any) -> Any:
    """One for a whole list, and not the same for all the texts that share an id."""
    return key ^ reference_length


def _repeats(texts: pa.Array, owners: np.ndarray) -> np.ndarray:
    """Whether each text is already in its owner's list."""
    repeated = np.ones(len(texts), bool)
    repeated[np.unique(mix(owners, hash_strings(texts)), return_index=True)[1]] = False
    return repeated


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
        arrays = *drafts, job.keys, job.roles, *job.out, job.numeric
        self._views = tuple(array.data for array in arrays)

    def write_list(
        self, drafts: list[bytes], reference: str, speech: Speech | None, key: int
    ) -> list[str]:
        texts: list[str] = []
        if (longest := max(map(len, drafts))) > self._room:
            self._make_room(2 * longest)  # Now, as the buffers remember the top entry.
        for at, draft in enumerate(drafts):
            repeated = draft in drafts[:at]
            role = REPEAT if repeated else LOWER_ENTRY if at else TOP
            text = self.write(draft, reference, speech, key, role)
            if repeated or text not in texts:
                texts.append(text)
        return texts

    def write(
        self,
        draft: bytes | memoryview,
        reference: str,
        speech: Speech | None,
        key: int,
        role: int = TOP,
    ) -> str:
        """`speech` is None if the reference has no written expression."""
        aside: list[str] = []
        if speech and self._digits:
            text, aside = self._writer.expressions.set_aside(str(draft, "utf-8"), speech, key)
            draft = text.encode()
        size = len(draft)
        if size > self._room:
            self._make_room(2 * size)
        data, bounds, keys, roles, out, offsets, numeric = self._views
        data[:size], bounds[1] = draft, size
        keys[0], roles[0] = style_key(key, len(reference)), role
        self._typeset(self._job, 0, 1)
        text = str(out[: offsets[1]], "utf-8")
        if aside or numeric[0]:
            return self._writer.finish(
                text, numeric[0], aside, speech.sources if speech else [], key
            )
        return text
