"""Time `read_file` and the capstone's checks, in CPU seconds: `python benchmarks/project.py [ROWS...]`."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from bdlearn.project import Project, read_file
from bdlearn.project.checks import CHECKS, examine

FEATURES = ["amount", "income"]


def timed(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    started = time.process_time()
    result = function(*arguments)
    print(f"  {name:26}{time.process_time() - started:7.2f}")
    return result


def simulated(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    amount = rng.gamma(3, 900, rows).round(2)
    columns = {
        "id": np.arange(rows),
        "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500, rows), "D"),
        "amount": amount,
        "income": rng.normal(50, 12, rows).round(1),
        "region": rng.choice(["north", "south"], rows),
        "bad": (amount / 1500 + rng.normal(size=rows) > 2).astype(int),
    }
    return pd.DataFrame(columns)


def finished(raw: pd.DataFrame, model_file: Path) -> Project:
    def fit(model: Any, rows: pd.DataFrame) -> Any:
        return clone(model).fit(rows[FEATURES], rows["bad"])

    def score(model: Any, rows: pd.DataFrame) -> float:
        return get_scorer("roc_auc")(model, rows[FEATURES], rows["bad"])

    train, validation, test = raw[raw["id"] % 5 < 3], raw[raw["id"] % 5 == 3], raw[raw["id"] % 5 == 4]
    linear, tree = make_pipeline(StandardScaler(), LogisticRegression()), DecisionTreeClassifier(max_depth=1)
    candidates = {"linear": fit(linear, train), "tree": fit(tree, train)}
    model = fit(linear, pd.concat([train, validation]))
    joblib.dump(model, model_file)
    work = Project(raw=raw, prepare=pd.DataFrame.dropna, target="bad", metric="roc_auc", features=FEATURES)
    work = work.plus(train=train, validation=validation, test=test, baseline=fit(DummyClassifier(), train))
    scores = {name: score(each, validation) for name, each in candidates.items()}
    work = work.plus(candidates=candidates, validation_scores=scores, chosen="linear", model=model)
    return work.plus(test_score=score(model, test), baseline_score=0.5, model_file=model_file)


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or ["1000", "1000000"]):
        with TemporaryDirectory() as folder:
            file, table = Path(folder, "loans.csv"), simulated(size)
            table.to_csv(file, sep=";", decimal=",", date_format="%d.%m.%Y", index=False)
            timed("read_file, European", read_file, file)
            table.to_csv(file, index=False)
            timed("pd.read_csv, clean", pd.read_csv, file)
            project = finished(timed("read_file, clean", read_file, file), Path(folder, "model.joblib"))
            for check in CHECKS:
                assert timed(check, examine, project, check)[0] == "passed"
