import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from bdlearn.data import simulate_listening

PLAYS = simulate_listening(truth=True)


def test_is_seeded_and_sessions_are_whole():
    pd.testing.assert_frame_equal(simulate_listening(), PLAYS.drop(columns="true_probability"))
    assert (PLAYS.groupby("session").cumcount() + 1 == PLAYS["position"]).all()
    assert PLAYS.groupby("session").size().agg(["min", "max", "size"]).tolist() == [8, 20, 3000]


def test_the_truth_is_calibrated_and_far_from_certain():
    seen, told = calibration_curve(PLAYS["skipped"], PLAYS["true_probability"], strategy="quantile")
    assert seen == pytest.approx(told, abs=0.02)
    assert 0.75 < roc_auc_score(PLAYS["skipped"], PLAYS["true_probability"]) < 0.9


def test_skips_come_in_runs():
    after = PLAYS["skipped"].groupby(PLAYS.groupby("session")["skipped"].shift()).mean()
    assert after[1] > 2 * after[0]


def test_seeds_share_the_catalogue():
    both = pd.concat([PLAYS, simulate_listening(500, seed=1)])
    assert (both.groupby("track")[["seconds", "energy"]].nunique() == 1).all(axis=None)
