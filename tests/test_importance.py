import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from bdlearn.importance import PermutationEliminator, correlated_groups, grouped_permutation_importance
from bdlearn.support.errors import BdlearnError

seeds = st.integers(0, 2**31)


def table(seed, rows=200, noise=8):
    """`a` and `b` drive the target, and `a_copy` is nearly minus `a`."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, noise + 2)), columns=["a", "b", *(f"n{i}" for i in range(noise))])
    X["a_copy"] = rng.normal(-X["a"], 0.05)
    return X, 2 * X["a"] + X["b"] + rng.normal(0, 0.3, rows)


@settings(max_examples=8)
@given(seeds, st.booleans(), st.sampled_from([None, "neg_mean_absolute_error"]))
def test_groups_of_one_give_scikit_learns_numbers(seed, as_array, scoring):
    X, y = table(seed, noise=1)
    X = X.to_numpy() if as_array else X
    model = DecisionTreeRegressor(max_depth=4).fit(X, y)
    options = {"scoring": scoring, "n_repeats": 3, "random_state": seed}
    ours = grouped_permutation_importance(model, X, y, **options)
    np.testing.assert_allclose(ours, permutation_importance(model, X, y, **options).importances, atol=1e-12)


@settings(max_examples=8)
@given(seeds)
def test_a_group_matches_a_plain_shuffle_of_row_numbers(seed):
    X, y = table(seed, noise=1)
    model, untouched = Ridge().fit(X, y), X.copy()

    def score_with_rows(_, numbers, y):
        return model.score(
            X.assign(**{name: X[name].to_numpy()[numbers[:, 0]] for name in ["a", "a_copy"]}), y
        )

    numbers = np.arange(len(X))[:, np.newaxis]
    plain = permutation_importance(model, numbers, y, scoring=score_with_rows, random_state=seed)
    ours = grouped_permutation_importance(model, X, y, {"pair": ["a", "a_copy"]}, random_state=seed)
    assert list(ours.index) == ["pair", "b", "n0"]
    np.testing.assert_allclose(ours.loc["pair"], plain.importances[0], atol=1e-12)
    pd.testing.assert_frame_equal(X, untouched)


def test_text_columns_and_a_repeated_index_reach_a_pipeline_intact():
    X = pd.DataFrame({"shop": list("xy") * 20, "kind": pd.Categorical(list("aabb") * 10)}, index=[7] * 40)
    y = (X["shop"] == "x").astype(float)
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["shop", "kind"])), LinearRegression())
    falls = grouped_permutation_importance(model.fit(X, y), X, y, random_state=0).mean(axis=1)
    assert falls["shop"] > 1
    assert falls["kind"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ({"g": ["z"]}, "not a column"),
        ({"g": ["a"], "h": ["a"]}, "listed twice"),
        ({"g": "a"}, "must be a list"),
        ({"g": []}, "must be a list"),
        ({"b": ["a"]}, "name of a column"),
    ],
)
def test_faulty_groups_are_named(groups, cause):
    X, y = table(0)
    with pytest.raises(BdlearnError, match=cause):
        grouped_permutation_importance(Ridge().fit(X, y), X, y, groups)


@settings(max_examples=15)
@given(seeds, st.floats(0.1, 0.99))
def test_groups_share_out_the_columns_and_every_pair_in_one_is_correlated(seed, threshold):
    X = table(seed, rows=30)[0].cumsum(axis=1)
    groups = correlated_groups(X, threshold)
    assert sorted(sum(groups.values(), [])) == sorted(X)
    for columns in groups.values():
        assert X[columns].corr("spearman").abs().min(axis=None) >= threshold - 1e-6


def test_a_copy_joins_its_original_despite_sign_and_gaps_and_a_constant_stays_alone():
    X = table(0, noise=0)[0].assign(flat=1.0, empty=np.nan)
    X.loc[:10, "a"] = np.nan
    assert correlated_groups(X) == {"a": ["a", "a_copy"], "b": ["b"], "flat": ["flat"], "empty": ["empty"]}
    assert correlated_groups(X[["b"]]) == {"b": ["b"]}


@settings(max_examples=4)
@given(seeds)
def test_elimination_keeps_the_drivers(seed):
    X, y = table(seed)
    selector = PermutationEliminator(Ridge(), 3, feature_groups={"pair": ["a", "a_copy"]}, random_state=0)
    assert list(selector.fit(X, y).get_feature_names_out()) == ["a", "b", "a_copy"]
    assert list(selector.scores_.index) == [11, 5, 3]
    assert list(selector.importances_[3].dropna().index) == ["pair", "b"]


def test_the_best_group_stays_whole_even_if_it_is_too_large():
    X, y = table(0)
    selector = PermutationEliminator(Ridge(), 1, feature_groups={"pair": ["a", "a_copy"]}, cv=GroupKFold(2))
    assert list(selector.fit(X, y, groups=X.index // 10).get_feature_names_out()) == ["a", "a_copy"]


def test_importance_is_measured_on_rows_that_the_model_has_not_memorised():
    X, y = table(0)
    selector = PermutationEliminator(DecisionTreeRegressor(random_state=0), 11, random_state=0)
    assert selector.fit(X, y.sample(frac=1, random_state=0)).scores_[11] < 0


@pytest.mark.parametrize("options", [{"step": 0}, {"step": 1}, {"n_features_to_select": 0}, {"n_repeats": 0}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(BdlearnError, match=next(iter(options))):
        PermutationEliminator(Ridge(), **options).fit(*table(0))


@pytest.mark.slow
def test_it_follows_scikit_learns_conventions():
    selector = PermutationEliminator(LogisticRegression(), 2, cv=2, n_repeats=1, random_state=0)
    check_estimator(selector, on_skip=None)


def gappy(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(120, 4)), columns=list("abcd"))
    return X.mask(rng.random(X.shape) < 0.05).astype(kind), 3 * X["b"]


@pytest.mark.parametrize("kind", [float, "Float64"])
def test_gaps_are_left_to_an_imputing_pipeline(kind):
    X, y = gappy(kind)
    model = make_pipeline(SimpleImputer(), Ridge())
    selector = PermutationEliminator(model, 1, feature_groups=correlated_groups(X), random_state=0)
    assert make_pipeline(selector, clone(model)).fit(X, y).score(X, y) > 0.8
    assert selector.get_feature_names_out().tolist() == ["b"]


def test_categories_are_left_to_an_encoding_pipeline():
    X, y = gappy("Float64")
    X["sector"] = pd.Categorical(list("pq") * 60)
    y += np.where(X["sector"] == "p", 5, 0)
    prepare = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include="category")), remainder=SimpleImputer()
    )
    model = make_pipeline(prepare, Ridge())
    selector = PermutationEliminator(model, 2, feature_groups=correlated_groups(X), random_state=0)
    pd.testing.assert_frame_equal(selector.fit_transform(X, y), X[["b", "sector"]])
    listed = make_pipeline(make_column_transformer((SimpleImputer(), ["a", "b"])), Ridge())
    with pytest.raises(BdlearnError, match="make_column_selector"):
        PermutationEliminator(listed, 1).fit(X, y)
