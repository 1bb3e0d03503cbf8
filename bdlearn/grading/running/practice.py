"""Libraries put off much of their importing, and fill their caches, when first used. So use them before forking."""

import sys
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.checking import plain
from bdlearn.checking.observing import Action, Probe, observe

# Everyday steps, by the module that must be imported already. None may change a setting or leave a figure.
PRACTICE = {
    "pandas": """
        rng = np.random.default_rng(0)
        t = pd.DataFrame({"x": rng.normal(size=12), "y": np.arange(12) % 2, "group": rng.choice(["a", "b"], 12)})
        t["day"], X, y = pd.date_range("2020-01-01", periods=12), t[["x"]], t["y"]
        repr(t.groupby("group").mean())
        check("call", lambda t: t[t["x"] > 0].groupby("group")["x"].mean() / t.y.std(), t)
        check("call", lambda x, y: [(x - x.mean()).rolling(2).sum(), (y & y).sum() / len(y)], t.x, y.to_numpy())
        check("read", t.merge(t).pivot_table("x", t.day.dt.month, "group").sort_index().fillna(0).astype(int))
        t.set_index("day")["x"].resample("MS").sum(), t.group.str.upper().value_counts(), t.loc[t.y == 1, "x"]
    """,
    "sklearn.model_selection": "sklearn.model_selection.train_test_split(X, y, random_state=0)",
    "sklearn.metrics": "sklearn.metrics.roc_auc_score(y, t.x), sklearn.metrics.mean_squared_error(y, t.x)",
    "sklearn.pipeline": "sklearn.pipeline.make_pipeline(sklearn.preprocessing.StandardScaler()).fit_transform(X)",
    "sklearn.linear_model": 'check("predict", sklearn.linear_model.LogisticRegression().fit(X, y), "rank", X, None)',
    "sklearn.tree": "sklearn.model_selection.cross_val_score(sklearn.tree.DecisionTreeClassifier(), X, y, cv=2)",
    "matplotlib.pyplot": """
        check("draw", X.plot(title="fonts"))
        matplotlib.pyplot.gcf().canvas.draw()
        check("draw", X.plot.bar())
        matplotlib.pyplot.close("all")
    """,
    "plotnine": 'check("draw", plotnine.ggplot(t, plotnine.aes("x", "y")) + plotnine.geom_line())',
}


def practise() -> None:
    names = {"np": np, "pd": pd, "check": _check, **sys.modules}
    for module, lines in PRACTICE.items():
        for line in lines.strip().split("\n") if module in sys.modules else ():
            with suppress(Exception):
                exec(line.strip(), names)


def _check(action: Action, answer: Any, *arguments: Any) -> None:
    observe(Probe(action=action, inputs=[plain.encode(arguments)], seconds=60), answer)
