"""Code that runs on Colab's versions and fails, or does something else, on the locked ones.

Run as a script, it prints what each gives. With an argument, the grader's stand-ins are put in first.
"""

import ast
import json
import sys

GIVEN = """
import numpy as np, pandas as pd, matplotlib.pyplot as plt
plt.switch_backend("agg")
from sklearn.linear_model import LogisticRegression
t = pd.DataFrame({"k": list("aabb"), "x": [1, None, 4, 6], "n": [1, 2, 3, 5], "y": ["yes", "no", "no", "yes"]})
s = pd.Series([1.0, 2, 4, 8], pd.to_datetime(["2030-01-31 09:01", "2030-01-31 09:07", "2030-02-01 10:00", "2030-04-02 10:00"]))
"""  # noqa: E501
SPELLINGS = """
r = t.x.fillna(method="ffill")
r = t.fillna(method="bfill", limit=1)
t.fillna(method="pad", inplace=True); r = t
r = t.x.interpolate(method="pad")
r = t.groupby("k")["x"].fillna(method="ffill")
r = t.x.pad()
r = t[["n"]].applymap(lambda v: v * 2)
r = t.n.ravel()
r = pd.value_counts(t.n > 1)
r = s.resample("M").sum()
r = s.to_frame("v").resample(rule="Q").last()
r = s.resample("A").sum()
r = s[:2].resample("5T").sum()
r = s.groupby(pd.Grouper(freq="Y")).sum()
r = s.index.floor("H")
r = s.index.to_series().dt.floor("5T")
r = s.rolling("10T").sum()
r = pd.date_range("2030-01-01", periods=3, freq="M")
r = pd.to_datetime(["2030-01-02"], infer_datetime_format=True)
r = t.set_index("y").n[0]
r = s[-1]
t["x"].fillna(0, inplace=True); r = t
t.x.fillna(t.x.mean(), inplace=True); r = t
for c in ["x"]: t[c].clip(upper=4, inplace=True); r = t
t["n"][t.x > 1] = 0; r = t
t["n"].iloc[0] = 9; r = t
t.loc[t.n > 2, "n"] = 2.5; r = t
r = str(t.y.replace({"yes": 1, "no": 0}).dtype)
r = [name for name in t if t[name].dtype == object]
r = t.x.pct_change()
r = t[["x", "n"]].stack()
r = t.groupby(pd.cut(t.n, [0, 3, 4, 9])).n.sum()
r = t.groupby("k").apply(lambda rows: rows.k.iloc[0] + str(len(rows)))
r = t.groupby("k").n.agg(np.std)
r = t.groupby("k").agg(spread=("n", np.var))
r = np.trapz([1, 2, 4])
r = np.in1d([1, 2], [2])
r = plt.cm.get_cmap("viridis").name
plt.boxplot([[1, 2]], labels=["a"]); r = plt.xticks()[1][0].get_text()
r = LogisticRegression(multi_class="auto").fit(t[["n"]], t.k).predict(t[["n"]])
""".strip().splitlines()


def result(spelling, transform):
    names = {}
    try:
        exec(compile(transform(ast.parse(GIVEN + spelling)), "cell", "exec"), names)
    except Exception as error:
        return f"raises {error!r}"
    value = names["r"]
    return str(
        value.to_dict() if hasattr(value, "to_dict") else list(value) if getattr(value, "ndim", 0) else value
    )


if __name__ == "__main__":
    transform = lambda tree: tree  # noqa: E731
    if sys.argv[2:]:
        from bdlearn.grading.running import older_libraries

        transform = older_libraries.restore().visit
    with open(sys.argv[1], "w") as file:  # noqa: PTH123
        json.dump({spelling: result(spelling, transform) for spelling in SPELLINGS}, file)
