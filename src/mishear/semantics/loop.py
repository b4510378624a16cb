"""Run one strings-to-strings kernel, on a column or on a handful of texts."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mishear.compiled.jit import Compiled, bind, inline
from mishear.compiled.pinned import pin
from mishear.compiled.strings import Strings, copy_bytes, to_arrow, to_strings

_FEW_ROWS = 32
_FEW_BYTES = 1 << 13


@inline
def append(source: np.ndarray, start: int, stop: int, target: np.ndarray, at: int) -> int:
    """Copy a range if it fits. Either way, return where it would end."""
    if at + stop - start <= len(target):
        copy_bytes(source, start, stop, target, at)
    return at + stop - start


@inline
def append_byte(byte: int, target: np.ndarray, at: int) -> int:
    if at < len(target):
        target[at] = byte
    return at + 1


class TextRows(NamedTuple):
    texts: Strings
    keys: np.ndarray
    """The source of each row's random numbers."""
    questions: np.ndarray
    """A hash of the question that each row answers, or 0."""


class TextLoop:
    """Calls `kernel(tables, scratch, rows, out, first, count)`.

    The kernel writes rows `first` to `count`, and returns the row that did not fit, or `count`.
    `make_scratch(size)` gives its working space for texts of up to `size` bytes. That and
    `tables` are NamedTuples.
    """

    def __init__(self, kernel: Compiled, tables: Any, make_scratch: Callable[[int], Any]) -> None:
        self._kernel = kernel
        self._tables = pin(tables)
        self._make_scratch = make_scratch
        self._thread = threading.local()

    def run_many(self, texts: Strings, keys: Any, questions: Any) -> pa.Array:
        """`keys` and `questions` have a number for each text, or one for all."""
        count, done = len(texts.offsets) - 1, 0
        scratch = pin(self._make_scratch(int(np.diff(texts.offsets).max(initial=0))))
        out = Strings(np.empty(48 * count, np.uint8), np.zeros(count + 1, np.int64))
        numbers = (np.full(count, each, np.int64) for each in (keys, questions))
        arguments = self._tables, scratch, pin(TextRows(texts, *numbers))
        while (done := self._kernel(*arguments, out, done, count)) < count:
            out = Strings(np.concatenate([out.data, out.data]), out.offsets)
        return to_arrow(out)

    def run_few(self, texts: list[str], key: int, question: int) -> list[str]:
        """The same for texts of one turn, through buffers that this thread keeps."""
        try:
            call, arguments, source, bounds, keys, questions, target, ends = self._thread.buffers
        except AttributeError:
            self._thread.buffers = self._make_buffers()
            return self.run_few(texts, key, question)
        count, size = len(texts), 0
        for row, text in enumerate(texts):
            encoded = text.encode()
            start, size = size, size + len(encoded)
            if size > _FEW_BYTES or row == _FEW_ROWS:
                break
            source[start:size] = encoded
            keys[row], questions[row] = key, question
            bounds[row + 1] = size
        else:
            if call(*arguments, 0, count) == count:
                return [target[ends[row] : ends[row + 1]].decode() for row in range(count)]
        return self.run_many(to_strings(texts), key, question).to_pylist()

    def _make_buffers(self) -> tuple[Any, ...]:
        source, target = bytearray(_FEW_BYTES), bytearray(_FEW_BYTES)
        bounds, keys, questions, ends = np.zeros((4, _FEW_ROWS + 1), np.int64)
        rows = pin(TextRows(Strings(np.frombuffer(source, np.uint8), bounds), keys, questions))
        out = Strings(np.frombuffer(target, np.uint8), ends)
        arguments = self._tables, pin(self._make_scratch(_FEW_BYTES)), rows, out
        call = bind(self._kernel, *arguments, 0, 0)
        inputs = memoryview(source), bounds.data, keys.data, questions.data
        return call, arguments, *inputs, target, ends.data
