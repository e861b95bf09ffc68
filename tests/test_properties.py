"""Seeded properties of comparison, the pipe and repair."""

import contextlib
import io
import random

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support import cell, grade
from tiny import UNSHIFTED_SOFTMAX, WRONG_SIGMOID

from mlgrader.checks import Opaque, is_close
from mlgrader.course.notebook import Cell
from mlgrader.course.program import Lesson, extract
from mlgrader.sandbox.wire import values
from mlgrader.sandbox.wire.messages import Channel, ChannelError, Reply, Returned

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
shapes = arrays.array_shapes(min_dims=1, max_dims=3, max_side=4)
finite = arrays.arrays(float, shapes, elements=st.floats(-1e6, 1e6))
scalars = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text(max_size=5)
nested = st.recursive(
    scalars | arrays.arrays(st.sampled_from([float, "f4", int, bool, complex, "U2"]), shapes),
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@seeded
@given(finite)
def test_containers_and_rounding_make_no_difference(array):
    for same in (array.tolist(), tuple(array), array * (1 + 1e-9), array.astype(object)):
        assert is_close(same, array)
        assert is_close(array, same)


@seeded
@given(finite, st.data())
def test_any_other_shape_or_value_differs(array, data):
    assert not is_close(array[None], array)
    assert not is_close(array[..., None], array)
    assert not is_close(array.flat[0], array)
    place = data.draw(st.integers(0, array.size - 1))
    for other in (np.nan, np.inf, array.flat[place] + 1e-3 * (1 + abs(array.flat[place]))):
        changed = array.copy()
        changed.flat[place] = other
        assert not is_close(changed, array)


TABLE = pd.DataFrame({"depth": [1, None], "train": [0.5, 1.0]})


@pytest.mark.parametrize(
    ("actual", "expected", "same"),
    [
        (np.nan, np.nan, False),
        ("1", 1, False),
        (10**7 + 1, 10**7, False),
        (np.array(["a", "b"], dtype=object), np.array(["a", "b"]), True),
        ("ab", ["a", "b"], False),
        (pd.Series([1, 2], index=[7, 3]), np.array([1.0, 2.0]), True),
        ([], np.empty((0, 3)), True),
        (np.empty((0, 2)), np.empty((0, 3)), False),
        (TABLE[["train", "depth"]].astype(object).set_axis([5, 6]), TABLE, True),
        (TABLE.assign(extra=0), TABLE, False),
        (TABLE.fillna(0), TABLE, False),
        (TABLE.to_numpy(), TABLE, False),
        (TABLE.set_axis(["b", "a"]), TABLE.set_axis(["a", "b"]), False),
        ({"a": [1], "b": 2}, {"b": 2, "a": np.array([1])}, True),
        ({"a": 1, "b": 2}, {"a": 1}, False),
        (Opaque("x"), Opaque("x"), False),
    ],
)
def test_comparison(actual, expected, same):
    assert is_close(values.decode(values.encode(actual)), values.decode(values.encode(expected))) is same


@seeded
@given(nested)
def test_the_pipe_carries_values_unchanged(value):
    arrived = values.decode(values.encode(value))
    assert type(arrived) is type(value)
    np.testing.assert_equal(arrived, value)


def test_a_damaged_message_is_a_value_or_a_clean_refusal():
    sent = io.BytesIO()
    Channel(io.BytesIO(), sent, Reply).send(
        Returned(values.encode([TABLE, np.eye(2), {"a": ("b", {1})}, np.array(["c"])]))
    )
    rng, refused = random.Random(0), 0
    for _ in range(3000):
        data = bytearray(sent.getvalue())
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(data))
            data[place : place + rng.choice([1, 1, 1, 3])] = rng.randbytes(1)
        refused += 1
        with contextlib.suppress(ChannelError, values.BadValueError):
            values.decode(Channel(io.BytesIO(data), io.BytesIO(), Reply).receive().value)
            refused -= 1
    assert 0 < refused < 3000


@pytest.mark.parametrize(
    "packed", [["numbers", [10**9, 0], "<f8", b""], ["numbers", [1], "|O", b"12345678"], ["numbers", [-1], "<f8", b""]]
)
def test_a_forged_array_is_refused(packed):
    with pytest.raises(values.BadValueError):
        values.decode(msgspec.msgpack.encode(packed))


def code_cell(nb, rng):
    return rng.choice([place for place, each in enumerate(nb.cells) if each["cell_type"] == "code"])


def copy(nb, rng):
    place = code_cell(nb, rng)
    nb.cells.insert(place, nb.copy().cells[place])


def split(nb, rng):
    place = code_cell(nb, rng)
    lines = nb.cells[place]["source"].split("\n")
    cut = rng.randrange(len(lines) + 1)
    nb.cells[place]["source"] = "\n".join(lines[:cut])
    nb.cells.insert(place + 1, cell("\n".join(lines[cut:])))


def merge(nb, rng):
    place = code_cell(nb, rng)
    if place + 1 < len(nb.cells) and nb.cells[place + 1]["cell_type"] == "code":
        nb.cells[place]["source"] += "\n\n" + nb.cells.pop(place + 1)["source"]


def move(nb, rng):
    moved = nb.cells.pop(rng.randrange(len(nb.cells)))
    nb.cells.insert(rng.randrange(len(nb.cells)), moved)


def scratch(nb, rng):
    code = rng.choice(["1 / 0", "x = (", "print(sigmoid(z))", "z = 3", "input()", "%time 1", "if True:", "  y = 2", ""])
    nb.cells.insert(rng.randrange(len(nb.cells) + 1), cell(code))


def strip(nb, rng):
    nb.cells[rng.randrange(len(nb.cells))]["metadata"] = {}
    if rng.random() < 0.3:
        nb.stripped()


def test_harmless_edits_never_change_the_score(course, right):
    """Cells are split last: a half that is then moved or copied away from the other is no harmless edit."""
    expected = {}
    for seed in range(80):
        rng, nb = random.Random(seed), right()
        wrong = rng.sample([("sigmoid", WRONG_SIGMOID), ("softmax", UNSHIFTED_SOFTMAX)], rng.randint(0, 2))
        for name, source in wrong:
            nb.answer(name, source)
        for change in [*rng.choices([copy, merge, move, scratch, strip], k=12), *rng.choices([split, strip], k=6)]:
            change(nb, rng)
        path = course / "inbox" / f"s{seed}" / rng.choice(["a (1).ipynb", "사본.IPYNB", "a.ipynb.txt"])
        path.parent.mkdir(parents=True)
        path.write_text(
            nb.dumps(), encoding=rng.choice(["utf-8", "utf-8-sig", "utf-16"]), newline=rng.choice(["\n", "\r\n"])
        )
        expected[f"s{seed}"] = 8 - 2 * len(wrong)
    assert grade(course, "inbox").scores == expected


def test_a_helper_does_not_run_the_lesson_that_used_its_name():
    slow = Cell("code", "stump = train_for_a_minute()")
    answer = Cell("code", "def stump(X):\n    return X\ndef boost(X):\n    return stump(X)")
    steps = extract([slow, answer], Lesson.of([slow], ["boost"])).steps
    assert [step.source.split("(")[0] for step in steps] == ["def stump", "def boost"]
