"""Do once, before forking, the slow first steps that every submission would otherwise take for itself."""

import gc
import sys
from contextlib import suppress

import numpy as np
import pandas as pd

from bdlearn.grading.running.protocol import Warmth
from bdlearn.grading.running.stand_ins import stop_rendering


def warm(warmth: Warmth) -> None:
    """Whatever fails here fails again in the student's cell, where it is reported."""
    for statement in warmth["imports"]:
        with suppress(Exception):
            exec(statement, {})
    for name in warmth["loaders"]:
        with suppress(Exception):
            getattr(sys.modules["bdlearn.data"], name)()
    with suppress(Exception):
        _rehearse()
    stop_rendering()
    # A collection would write to every object, and so make each fork copy all of this memory.
    gc.freeze()
    gc.enable()


def _rehearse() -> None:
    """The libraries put off much of their importing until they are first used."""
    table = pd.DataFrame({"x": np.arange(8.0), "y": [0, 1] * 4, "group": np.array(list("aabbccdd"))})
    repr(table.groupby("group").mean())
    if "sklearn" in sys.modules:
        from sklearn.utils import check_array, resample

        check_array(resample(table[["x", "y"]], random_state=0))
        if linear := sys.modules.get("sklearn.linear_model"):
            linear.LogisticRegression().fit(table[["x"]], table["y"]).predict_proba(table[["x"]])
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        from bdlearn.checking.comparing.figures import read_plot

        read_plot(table.plot(title="fonts"))
        pyplot.gcf().canvas.draw()
        pyplot.close("all")
