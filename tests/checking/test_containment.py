"""A check leaves the learner's kernel alive, and their variables as they were."""

import textwrap

import numpy as np
import pandas as pd
import pytest
from jupyter_client.manager import run_kernel
from keys import key_for
from sklearn.linear_model import LinearRegression

from bdlearn.authoring import Function, Value
from bdlearn.checking import containment, observing


def quotes(rng):
    yield ([1.5, 2.5, 4.0],)
    yield ([2.0],)


def run(source, **variables):
    exec(textwrap.dedent(source), variables)
    return variables


@pytest.mark.slow
def test_a_list_that_keeps_doubling_is_stopped_early(monkeypatch):
    monkeypatch.setitem(observing.GIGABYTES, "call", 0.1)
    sizes = []

    def doubling(quotes):
        for _ in quotes:
            quotes += quotes
            sizes.append(len(quotes))
            assert len(quotes) < 2**28

    assert "too much memory" in key_for(Function(quotes, seconds=60), sum).check(doubling).summary
    assert sizes == sorted(sizes), "the second input was tried"


def test_a_check_works_where_memory_cannot_be_read(monkeypatch):
    def refuse(stack):
        raise PermissionError

    monkeypatch.setattr(containment, "memory_gauge", refuse)
    assert key_for(Function(quotes), sum).check(np.sum).passed


@pytest.mark.slow
def test_a_long_range_is_stopped_and_otherwise_behaves_as_one():
    key = key_for(Function(quotes, seconds=0.2), sum)
    notebook = run("""
        def endless(quotes):
            return sum(range(10**12))

        def sound(quotes):
            long = range(5, 10**12, 3)
            assert 8 in long and long[2] == 11 and len(long) > 10**11 and isinstance(range(3), range)
            assert [n for n, _ in zip(long, range(2500))] == list(long[:2500])
            return sum(quotes[i] for i in range(len(quotes)))
    """)
    assert "too long" in key.check(notebook["endless"]).summary
    assert key_for(Function(quotes), sum).check(notebook["sound"]).passed
    assert "range" not in notebook


@pytest.mark.parametrize("squares", ["(n * n for n in range(3))", "map(lambda n: n * n, range(3))"])
def test_a_generator_can_be_checked_twice_and_still_be_read(squares):
    notebook = run(
        f"squares = {squares}\npassed = check(squares).passed and check(squares).passed",
        check=key_for(Value(), [0, 1, 4]).check,
    )
    assert notebook["passed"] and list(notebook["squares"]) == [0, 1, 4]


def test_a_function_works_on_copies_of_the_notebooks_variables():
    notebook = run(
        """
        calls, seen, tickets = 0, [], (n for n in range(9))

        def note(quotes):
            global calls, last
            calls, last = calls + 1, next(tickets)
            seen.append(quotes)

        def total(quotes):
            note(quotes)
            table["noise"] = rng.random()
            model.fit([[0], [1]], [0, 1])
            return sum(quotes)
        """,
        table=pd.DataFrame({"price": [1.0]}),
        rng=np.random.default_rng(0),
        model=LinearRegression(),
    )
    assert key_for(Function(quotes), sum).check(notebook["total"]).passed
    assert (notebook["calls"], notebook["seen"], next(notebook["tickets"])) == (0, [], 0)
    assert "last" not in notebook and list(notebook["table"]) == ["price"]
    assert notebook["rng"].random() == np.random.default_rng(0).random()
    assert not hasattr(notebook["model"], "coef_")


IN_A_KERNEL = """
import matplotlib.pyplot as plt
from bdlearn.authoring import Exercise, Function
from bdlearn.checking.key import Key

exercise = Exercise("test.it", Function(lambda rng: [([1.5, 2.5],), ([2.0],)]))
exercise.solution = sum
check = Key(exercise).check

def showy(quotes):
    display(quotes)
    plt.plot(quotes)
    plt.show()
    return sum(quotes)

def quits(quotes):
    exit()

mine = plt.figure()
assert check(showy).passed and plt.get_fignums() == [mine.number]
plt.close()
assert "`exit()`" in check(quits).summary and "`input()`" in check(lambda quotes: input()).summary
assert not get_ipython().exit_now
display("afterwards")
"""


@pytest.mark.slow
def test_in_a_real_kernel_nothing_is_shown_and_nothing_quits():
    messages = []
    with run_kernel() as kernel:
        reply = kernel.execute_interactive(IN_A_KERNEL, output_hook=messages.append, timeout=300)
    assert reply["content"]["status"] == "ok", reply["content"]
    shown = [message["content"]["data"] for message in messages if message["msg_type"] == "display_data"]
    assert shown == [{"text/plain": "'afterwards'"}]
