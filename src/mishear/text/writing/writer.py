"""Spoken to written: hypotheses as one recogniser would write them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from mishear.compiled.jit import bind, flat
from mishear.compiled.pinned import pin
from mishear.compiled.strings import Strings, to_arrow, to_strings
from mishear.text.expressions.languages import language_named, split_text
from mishear.text.speaking import matching, readings, replace_rows
from mishear.text.writing.expressions import ExpressionWriter, Written
from mishear.text.writing.typesetting import Job, room_to_typeset, typeset
from mishear.text.writing.weights import Counts, fit_typography


class Writer:
    """A turn's key decides every choice, and must be the one that its reference was spoken by."""

    def __init__(self, habits: pa.Table, vocabulary: pa.Table, language: str) -> None:
        counts, self.language = Counts(habits), language_named(language)
        self._typography = fit_typography(counts, vocabulary, self.language)
        self._expressions = ExpressionWriter(counts.rows("form"), self.language)

    def write_many(self, drafts: Any, references: pa.Array, keys: np.ndarray) -> pa.Array:
        """Each hypothesis in spoken form has its own reference, as written, and its own key."""
        drafts, keys = to_strings(drafts), flat(keys)
        longest = int(np.diff(drafts.offsets).max(initial=0))
        job, done = room_to_typeset(self._typography, drafts, keys, longest), 0
        while (done := typeset(pin(job), done, len(keys))) < len(keys):
            data, offsets = job.out
            job = job._replace(out=Strings(np.concatenate([data, np.empty_like(data)]), offsets))
        texts = to_arrow(job.out)
        if self._expressions.only_words:
            return texts
        job.numeric[matching(references, self.language.clue)] = 1
        rows = np.flatnonzero(job.numeric)
        chosen = (
            texts.take(rows).to_pylist(),
            references.take(rows).to_pylist(),
            keys[rows].tolist(),
        )
        written = [
            self._expressions.write(text, self._inputs(reference, key), key)
            for text, reference, key in zip(*chosen, strict=True)
        ]
        return replace_rows(texts, rows, written)

    def bound(self, drafts: Strings, keys: np.ndarray) -> Callable[[int, str | None], list[str]]:
        """For single calls: writes the first few texts of arrays that the caller refills.

        It takes how many, and the reference if that has written expressions.
        """
        longest = len(drafts.data)
        job: Job = room_to_typeset(self._typography, drafts, keys, longest)
        pinned = pin(job)
        run, expressions = bind(typeset, pinned, 0, 0), self._expressions
        data, offsets, numeric = job.out.data.data, job.out.offsets.data, job.numeric.data

        def write(count: int, reference: str | None) -> list[str]:
            run(pinned, 0, count)
            if count == 1 and not (numeric[0] or reference):
                return [str(data[: offsets[1]], "utf-8")]
            texts = [str(data[offsets[i] : offsets[i + 1]], "utf-8") for i in range(count)]
            if not expressions.only_words:
                key = int(keys[0])
                inputs = self._inputs(reference, key) if reference else []
                for entry, text in enumerate(texts):
                    if inputs or numeric[entry]:
                        texts[entry] = expressions.write(text, inputs, key)
            return list(dict.fromkeys(texts))

        return write

    def _inputs(self, reference: str, key: int) -> list[Written]:
        found = self.language.find_written(reference)
        return [
            Written(expression, reference[start:stop], split_text(words.lower())[1::2])
            for (start, stop, expression), words in zip(
                found, readings(self.language, found, key), strict=True
            )
        ]
