import pickle
from collections import namedtuple
from typing import NamedTuple

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mishear.compiled.alias import build_alias_tables, draw_by_key, mass_of
from mishear.compiled.cache import baseline_of
from mishear.compiled.digest import digest
from mishear.compiled.jit import inline, kernel
from mishear.compiled.lookup import build_index, find_many
from mishear.compiled.pinned import pin
from mishear.compiled.random import mix, uniform


class Inner(NamedTuple):
    grid: np.ndarray
    flag: bool


class Outer(NamedTuple):
    count: int
    inner: Inner
    scale: float


@kernel
def total(outer):
    return (outer.inner.grid[1, 2] + outer.count + outer.inner.flag) * outer.scale


@kernel
def draw_all(keys, counter, out):
    for at in range(len(keys)):
        out[at] = uniform(keys[at], counter)


def test_a_pinned_tuple_reads_as_the_tuple_does():
    outer = Outer(-7, Inner(np.arange(6, dtype=np.int32).reshape(2, 3), True), 0.5)
    assert total(pin(outer)) == total(outer) == (5 - 7 + 1) * 0.5
    assert total(pin(outer._replace(inner=pin(outer.inner)))) == total(outer)


class Kinds(NamedTuple):
    single: np.float32
    small: np.int8
    pair: tuple
    column: np.ndarray


@kernel
def read_kinds(kinds):
    return kinds.single, kinds.small, kinds.pair[0], kinds.pair[1][0], kinds.column[-1]


def test_pinned_numbers_keep_their_type_and_arrays_their_strides():
    column = np.arange(6.0).reshape(3, 2)[:, 0]
    kinds = Kinds(np.float32(0.25), np.int8(-3), (7, np.ones(1, np.uint8)), column)
    assert read_kinds(pin(kinds)) == (0.25, -3, 7, 1, 4.0)
    assert read_kinds(pin(kinds._replace(column=np.arange(3, dtype=np.int8))))[-1] == 2
    assert read_kinds(pickle.loads(pickle.dumps(pin(kinds)))) == (0.25, -3, 7, 1, 4.0)


def test_random_numbers_are_uniform_unrelated_and_the_same_when_compiled():
    keys, drawn = np.arange(-10_000, 10_000), np.empty(20_000)
    draw_all(keys, 3, drawn)
    assert (drawn == uniform(keys, 3)).all()
    assert stats.kstest(drawn, "uniform").pvalue > 0.001
    assert abs(np.corrcoef(drawn, uniform(keys, 4))[0, 1]) < 0.03


def test_hashes_never_change():
    """Stored models hold them."""
    assert mix(1, 2) == 2859419812273585381


@given(st.lists(st.integers(-20, 20)))
def test_an_index_agrees_with_a_dict(keys):
    rows, asked = {key: row for row, key in enumerate(keys)}, range(-21, 22)
    assert find_many(build_index(keys), list(asked)).tolist() == [rows.get(k, -1) for k in asked]


@given(st.lists(st.integers(1, 9), min_size=1, max_size=8))
def test_an_alias_table_gives_each_item_its_share(weights):
    size = len(weights)
    tables = build_alias_tables(
        [9] + [5] * size, [99, *range(size)], [1, *weights], [0.75] + [2] * size
    )
    draws = 4 * size * sum(weights)
    drawn = [draw_by_key(tables, 5, (at + 0.5) / draws) for at in range(draws)]
    assert np.bincount(drawn).tolist() == [4 * size * weight for weight in weights]
    assert (draw_by_key(tables, 9, 0.999), draw_by_key(tables, 1, 0.5)) == (99, -1)
    assert [mass_of(handle) for handle in find_many(tables.handles, [9, 5, 1])] == [0.75, 2, 0]


STEP = 1


@inline
def step_up(value):
    return value + STEP


def step_twice(value):
    return step_up(step_up(value))


def test_a_constant_that_a_callee_reads_is_part_of_the_cache_key(monkeypatch):
    before = digest(step_twice)
    assert digest(step_twice) == before
    monkeypatch.setitem(globals(), "STEP", 2)
    assert digest(step_twice) != before


def test_stored_code_is_used_for_the_same_class_of_arguments_and_no_other(tmp_path, monkeypatch):
    def read_first(name, fields):
        kind = namedtuple(name, fields, module=__name__)
        monkeypatch.setitem(globals(), name, kind)
        fresh = kernel(lambda given: given.first)
        fresh._cache._folder = tmp_path
        return fresh(pin(kind(first=1, second=2))), len(fresh.stats.cache_hits)

    assert read_first("Pair", "first second") == (1, 0)
    assert read_first("Pair", "first second") == (1, 1)
    assert read_first("Pair", "second first") == (1, 0)
    assert read_first("Renamed", "first second") == (1, 0)


def test_precompiled_code_is_used_where_nothing_can_be_written(tmp_path, monkeypatch):
    def add_one(folder):
        fresh = kernel(lambda number: number + 1)
        fresh._cache._folder = folder
        return fresh(1), len(fresh.stats.cache_hits)

    assert add_one(tmp_path) == add_one(None) == (2, 0)
    monkeypatch.setattr("mishear.compiled.cache.PRECOMPILED", tmp_path)
    assert add_one(None) == (2, 1)


def test_code_for_the_baseline_is_offered_only_to_a_processor_that_can_run_it():
    modern = "+avx,+avx2,+avx512f,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe"
    assert baseline_of(("linux", "znver4", modern)) == ("linux", "x86-64-v3", "")
    for features in (modern.replace("+avx2", "-avx2"), "+neon", ""):
        assert baseline_of(("linux", "other", features)) == ("linux", "other", features)
