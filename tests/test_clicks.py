import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from bdlearn.data import simulate_clicks

LOG = simulate_clicks(60_000, truth=True)


@pytest.mark.parametrize("rows", [1, 2, 999])
def test_is_seeded_sorted_and_of_the_size_asked(rows):
    log = simulate_clicks(rows, 3)
    assert len(log) == rows and log["time"].is_monotonic_increasing
    pd.testing.assert_frame_equal(log, simulate_clicks(rows, 3, truth=True).iloc[:, :-2])


def test_the_truth_is_calibrated_and_far_from_certain():
    seen, told = calibration_curve(LOG["clicked"], LOG["true_probability"], strategy="quantile")
    assert seen == pytest.approx(told, abs=0.015)
    assert 0.7 < roc_auc_score(LOG["clicked"], LOG["true_probability"]) < 0.85


def test_has_heavy_users_rare_sites_and_new_adverts():
    views = LOG["true_user"].value_counts()
    assert views.max() > 30 * views.median()
    assert (LOG["site"].value_counts() < 10).mean() > 0.3
    assert not LOG["advert"].tail(5000).isin(LOG["advert"].head(5000)).any()


def test_chunks_share_the_market_and_no_people():
    other = simulate_clicks(60_000, 1, truth=True)
    assert not other["device_ip"].isin(LOG["device_ip"]).any()
    assert set(other["device_id"]) & set(LOG["device_id"]) == {0}
    rates = [log.groupby("advert")["clicked"].mean() for log in (LOG, other)]
    assert rates[0].corr(rates[1]) > 0.6
