import datetime as dt
import itertools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from bdlearn.checking import plain

atoms = st.none() | st.booleans() | st.integers(-(10**30), 10**30) | st.floats(allow_nan=False) | st.text()
nested = st.recursive(
    atoms,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(atoms, inner) | st.sets(atoms),
    max_leaves=15,
)


def trip(value):
    return plain.decode(json.loads(json.dumps(plain.encode(value))))


@given(nested)
def test_python_data_survives_json(value):
    assert trip(value) == value


@given(arrays.arrays(arrays.integer_dtypes() | arrays.floating_dtypes(), arrays.array_shapes(min_side=0)))
def test_arrays_keep_shape_type_and_values(array):
    np.testing.assert_array_equal(trip(array), array, strict=True)


def test_a_table_keeps_its_labels_types_and_gaps():
    frame = pd.DataFrame(
        {"name": ["a", None], "day": pd.to_datetime(["2020-01-01", None]), "n": [1, 2], "x": [0.5, np.nan]},
        index=pd.MultiIndex.from_tuples([("A", 1), ("B", 2)], names=["grade", "term"]),
    )
    pd.testing.assert_frame_equal(trip(frame), frame)
    pd.testing.assert_series_equal(trip(frame["x"]), frame["x"])
    assert trip(frame.iloc[:0]).shape == (0, 4)


def test_other_containers_become_ordinary_ones():
    assert (
        trip(x for x in range(3)) == trip({0: 1, 1: 1, 2: 1}.keys()) == trip(pd.Index([0, 1, 2])) == [0, 1, 2]
    )
    assert trip(sparse.csr_matrix([[0, 2]])).tolist() == [[0, 2]]
    assert trip(dt.date(2020, 1, 2)) == pd.Timestamp("2020-01-02")


@pytest.mark.slow
def test_a_tensor_is_read_as_its_numbers():
    import torch

    assert trip(torch.ones(2, requires_grad=True)).tolist() == [1, 1] and trip(torch.tensor(0.5)) == 0.5


def test_behaviour_does_not_survive():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    assert trip(Agreeable(1)) != 2
    assert isinstance(trip(object()), plain.Opaque)


def test_bytes_are_never_read_back_as_pointers():
    with pytest.raises(ValueError):
        plain.decode({"array": [[1], "O", "AAAAAAAAAAA="]})


def test_oversized_values_are_refused():
    loop = []
    loop.append(loop)
    for value in (
        loop,
        np.zeros(3_000_000),
        sparse.eye(100_000).tocsr(),
        10**400,
        itertools.repeat("x" * 10**6),
    ):
        with pytest.raises(plain.TooLarge):
            plain.encode(value)
