import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from bdlearn.data import simulate_leads
from bdlearn.data.leads import STAGES


@pytest.fixture(scope="module")
def funnel():
    return simulate_leads(60_000, noise_columns=6)


def test_a_seed_is_an_agency():
    for first, again in zip(simulate_leads(50, seed=3), simulate_leads(50, seed=3), strict=True):
        assert first.equals(again)
    assert not simulate_leads(50, seed=3).leads.equals(simulate_leads(50, seed=4).leads)


def test_six_message_features_would_make_400():
    leads, _, roles = simulate_leads(20)
    assert roles.value_counts().to_dict() == {"noise": 370, "driver": 12, "copy": 12}
    assert list(leads) == ["lead", "stage", "hour", "leased", "true_chance", *roles.index]


@settings(max_examples=8)
@given(st.integers(1, 60), st.integers(0, 9), st.integers(0, 2**32))
def test_every_funnel_is_consistent(n_leads, noise_columns, seed):
    leads, messages, roles = simulate_leads(n_leads, noise_columns, seed)
    assert (roles == "noise").sum() == noise_columns
    for _, rows in leads.groupby("lead"):
        assert rows["stage"].tolist() == STAGES[: len(rows)]
        assert rows["leased"].tolist() in ([0] * len(rows), [1, 1, 1])
    assert (leads["viewing_minutes"].notna() == (leads["stage"] == "viewing")).all()
    assert (messages.groupby("lead")["sent"].diff().dropna() > 0).all()
    assert ((messages.groupby("lead").cumcount() % 2 == 0) == (messages["sender"] == "renter")).all()
    # Each stage is entered with a message from the renter.
    renter = messages[messages["sender"] == "renter"].rename(columns={"sent": "hour"})
    assert len(leads[["lead", "hour"]].merge(renter)) == len(leads)


@pytest.mark.parametrize("stage", STAGES)
def test_the_true_chance_is_calibrated_and_the_signal_is_weak(funnel, stage):
    desk = funnel.leads[funnel.leads["stage"] == stage]
    fifths = desk.groupby(pd.qcut(desk["true_chance"], 5))
    expected = fifths["true_chance"].mean()
    noise = np.sqrt(expected * (1 - expected) / fifths.size())
    assert ((fifths["leased"].mean() - expected).abs() < 4 * noise).all()
    assert 0.65 < roc_auc_score(desk["leased"], desk["true_chance"]) < 0.75


def test_noise_is_noise_and_copies_are_near(funnel):
    created = funnel.leads[funnel.leads["stage"] == "created"]
    assert created.filter(like="crm").corrwith(created["leased"]).abs().max() < 0.02
    assert 0.95 < created["budget_ratio"].corr(created["budget_ratio_v2"]) < 0.999


def test_only_later_messages_give_the_outcome_away(funnel):
    talking = funnel.leads[funnel.leads["stage"] == "talking"].set_index("lead")
    log = funnel.messages.join(talking["hour"], on="lead", how="inner")
    so_far = log[log["sent"] <= log["hour"]]
    assert roc_auc_score(talking["leased"], log.groupby("lead").size()) > 0.95
    assert roc_auc_score(talking["leased"], so_far.groupby("lead").size()) == pytest.approx(0.5, abs=0.02)
