"""Vector arithmetic and the tables built on it, against NumPy and a dict."""

import numpy as np
import pytest

from mishear.compiled import lanes as v
from mishear.compiled.compact import build_compact, value_of
from mishear.compiled.jit import kernel
from mishear.compiled.lookup import cache_lines, number_keys
from mishear.compiled.random import fold


@kernel
def on_integers(numbers, out):
    first, second = v.lanes(numbers, 1, 8), v.lanes(numbers, 9, 8)
    mixed = (first + second * 3 - 1) ^ (first & 12)
    v.store(out, 0, (mixed, max(first, second), v.count_ones(first), first != second))
    return v.largest(first), v.total(first), v.true_lanes(first == second), v.item(numbers, 3)


def test_integer_lanes_agree_with_numpy():
    numbers = np.random.default_rng(0).integers(-2, 3, 17).astype(np.int32)
    first, second, out = numbers[1:9], numbers[9:], np.zeros((4, 8), np.int32)
    equal = (first == second) @ (1 << np.arange(8))
    assert on_integers(numbers, out) == (first.max(), first.sum(), equal, numbers[3])
    assert out[0].tolist() == ((first + second * 3 - 1) ^ (first & 12)).tolist()
    assert out[1].tolist() == np.maximum(first, second).tolist()
    assert out[2].tolist() == np.bitwise_count(first.view(np.uint32)).tolist()
    assert out[3].tolist() == np.where(first != second, -1, 0).tolist()


@kernel
def on_floats(small, packed, out):
    values = v.signed_bytes(packed)
    doubled = v.multiply_add(values, 3, values * -1)
    v.store(out, 1, (packed > 0, packed < 0, 7, 0.5, v.lanes(small, 0, 8), doubled))


def test_numbers_and_lanes_of_any_type_are_stored_as_floats():
    small, out = np.arange(-4, 4, dtype=np.int8), np.zeros(21, np.float32)
    on_floats(small, small.view("<i8")[0], out)
    assert out.tolist() == [0, 1, 0, 7, 0.5, *small, *(2 * small)]


@kernel
def values_of(table, keys, out):
    for at in range(len(keys)):
        out[at] = value_of(table, keys[at])


def test_a_compact_table_seldom_loses_a_key_or_invents_one():
    rng = np.random.default_rng(0)
    pairs = rng.permutation(1_000_000)[:400_000]
    keys, values = fold(fold(1, pairs // 1000), pairs % 1000), rng.integers(1, 30_000, 200_000)
    values[::2] *= -1
    found = np.zeros(len(keys), np.int64)
    values_of(build_compact(keys[:200_000], values), keys, found)
    assert (found[:200_000] != values).mean() < 0.002
    assert (found[200_000:] != 0).mean() < 0.0003


def test_keys_are_numbered_by_their_last_rows():
    last, which = number_keys(np.array([9, 4, 9, 7, 4]))
    assert (last.tolist(), which.tolist()) == ([2, 3, 4], [0, 2, 0, 1, 2])


@pytest.mark.parametrize("rows", [1, 3, 1000])
def test_rows_begin_at_cache_lines(rows):
    table = cache_lines(rows, np.float32, 16)
    assert table.shape == (rows, 16) and table.ctypes.data % 64 == 0
