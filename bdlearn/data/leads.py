"""A simulated letting agency's funnel, in which every lead's true chance of signing a lease is known."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

STAGES = ["created", "talking", "viewing"]
TURNS = 19  # the enquiry, then up to three exchanges on the way into each of talking, viewing and the lease
COPIED = ["site_visits", "listings_saved", "budget_ratio", "days_to_move", "commute_minutes", "credit_score"]


class Funnel(NamedTuple):
    leads: pd.DataFrame  # one row for each stage that a lead reached
    messages: pd.DataFrame  # the whole log, including what was written after each row's `hour`
    roles: pd.Series  # "driver", "copy" or "noise", for each feature in `leads`


def simulate_leads(n_leads: int = 20_000, noise_columns: int = 370, seed: int = 0) -> Funnel:
    """Leads, numbered in order of arrival, and their messages.

    A row of `leads` is a lead as an agent saw it on entering `stage`, `hour` hours after the enquiry. `leased`
    is how it ended, and `true_chance` the probability of that, given what could be known at that hour.
    """
    rng = np.random.default_rng(seed)
    profile, viewing = _profiles(rng, n_leads), _viewings(rng, n_leads)
    chat = _Chat(rng, n_leads)

    # Each hurdle's log odds have a part known from the start, and the last two a part that shows only then.
    to_talk, to_view, to_lease = _known_log_odds(profile)
    chat_effect = chat.effect()
    viewing_effect = (
        0.7 * np.log(viewing["viewing_minutes"] / 20) + 0.6 * viewing["came_in_pair"]
    ).to_numpy()
    hurdles = expit([to_talk, to_view + chat_effect, to_lease + viewing_effect])
    cleared = (rng.random(hurdles.shape) < hurdles).cumprod(axis=0).sum(axis=0)
    will_view, will_lease = _average_chance(to_view, chat_effect), _average_chance(to_lease, viewing_effect)
    chances = [hurdles[0] * will_view * will_lease, hurdles[1] * will_lease, hurdles[2]]

    copies, noise = _near_copies(rng, profile[COPIED]), _noise(rng, n_leads, noise_columns)
    profile["credit_score"] = profile["credit_score"].mask(
        rng.random(n_leads) < 0.1
    )  # the copies still hold it
    stages = []
    for number, stage in enumerate(STAGES):
        facts = {"lead": np.arange(n_leads), "stage": stage, "hour": chat.entry_hour(number)}
        outcome = {"leased": (cleared == 3).astype(int), "true_chance": chances[number]}
        seen = viewing if stage == "viewing" else viewing * np.nan
        rows = pd.concat([pd.DataFrame(facts | outcome), profile, seen, copies, noise], axis=1)
        stages.append(rows[cleared >= number])
    parts = [(profile, "driver"), (viewing, "driver"), (copies, "copy"), (noise, "noise")]
    roles = pd.Series({name: role for part, role in parts for name in part}, name="role")
    return Funnel(
        pd.concat(stages).sort_values(["lead", "hour"], ignore_index=True), chat.log(cleared), roles
    )


def _profiles(rng: np.random.Generator, n: int) -> pd.DataFrame:
    columns = {
        "referred": rng.random(n) < 0.2,
        "gave_phone": rng.random(n) < 0.55,
        "site_visits": 1 + rng.negative_binomial(2, 0.25, n),
        "listings_saved": rng.negative_binomial(2, 0.3, n),
        "budget_ratio": rng.lognormal(0.03, 0.15, n).round(2),  # the lead's budget over the rent
        "days_to_move": np.ceil(rng.lognormal(3.4, 0.8, n)),
        "commute_minutes": np.ceil(rng.lognormal(3.3, 0.5, n)),
        "credit_score": rng.normal(680, 60, n).round(),
        "has_pet": rng.random(n) < 0.3,
        "pets_allowed": rng.random(n) < 0.5,
    }
    return pd.DataFrame(columns, dtype="float32")


def _viewings(rng: np.random.Generator, n: int) -> pd.DataFrame:
    columns = {"viewing_minutes": np.ceil(rng.lognormal(3, 0.5, n)), "came_in_pair": rng.random(n) < 0.4}
    return pd.DataFrame(columns, dtype="float32")


def _known_log_odds(profile: pd.DataFrame) -> np.ndarray:
    """Of getting from created to talking, from talking to viewing, and from viewing to a lease."""
    lead = profile.astype(float)
    visits, saved = np.log(lead["site_visits"] / 6), np.log1p(lead["listings_saved"]) - 1.5
    ill_timed = np.log(lead["days_to_move"] / 25).abs()  # too soon for the paperwork, or only browsing
    short = (1 - lead["budget_ratio"]).clip(lower=0)
    pet_barred = lead["has_pet"] * (1 - lead["pets_allowed"])
    commute, credit = np.log(lead["commute_minutes"] / 27), (lead["credit_score"] - 680) / 60
    return np.array(
        [
            -0.7 + 0.9 * lead["referred"] + 1.0 * lead["gave_phone"] + 0.7 * visits + 0.5 * saved,
            0.4 - 1.0 * ill_timed - 1.1 * pet_barred - 0.4 * commute,
            -0.3 - 8 * short + 0.45 * credit - 0.4 * saved,  # a long shortlist means many rivals
        ]
    )


def _average_chance(known: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """The chance of clearing a hurdle, averaged over what its unknown part may turn out to be."""
    return expit(known[:, np.newaxis] + np.quantile(unknown, (np.arange(40) + 0.5) / 40)).mean(axis=1)


class _Chat:
    """Every message that each lead would exchange on the way to a lease. The renter has the even turns."""

    def __init__(self, rng: np.random.Generator, n: int) -> None:
        self.by_renter = np.arange(TURNS) % 2 == 0
        pace = np.where(self.by_renter, rng.normal(1.2, 0.9, (n, 1)), rng.normal(0.5, 0.7, (n, 1)))
        waits = 0.02 + rng.lognormal(pace, 0.6)
        waits[:, 0] = 0
        self.hours = waits.cumsum(axis=1).round(2)
        self.words = np.ceil(rng.lognormal(rng.normal(3, 0.4, (n, 1)), 0.5, (n, TURNS))).astype(int)
        self.asks = rng.random((n, TURNS)) < rng.beta(2, 3, (n, 1))
        exchanges = rng.integers(2, 4, (n, 3))
        self.last_turn = np.c_[np.zeros(n, dtype=int), 2 * exchanges.cumsum(axis=1)]  # by hurdles cleared

    def entry_hour(self, stage: int) -> np.ndarray:
        return self.hours[np.arange(len(self.hours)), self.last_turn[:, stage]]

    def effect(self) -> np.ndarray:
        """What the messages up to the talking stage add to the log odds of a viewing."""
        sent = np.arange(TURNS) <= self.last_turn[:, [1]]
        renter, agent = sent & self.by_renter, sent & ~self.by_renter
        waits = np.diff(self.hours, axis=1)
        renter_wait, agent_wait = (
            waits.mean(axis=1, where=renter[:, 1:]),
            waits.mean(axis=1, where=agent[:, 1:]),
        )
        asking = self.asks.mean(axis=1, where=renter)
        return -0.55 * np.log(renter_wait / 4) - 0.3 * np.log(agent_wait / 2) + 1.0 * (asking - 0.4)

    def log(self, cleared: np.ndarray) -> pd.DataFrame:
        last = self.last_turn[np.arange(len(cleared)), cleared]
        lead, turn = np.nonzero(np.arange(TURNS) <= np.maximum(last, 1)[:, np.newaxis])  # all get one answer
        return pd.DataFrame(
            {
                "lead": lead,
                "sent": self.hours[lead, turn],
                "sender": np.where(self.by_renter[turn], "renter", "agent"),
                "words": self.words[lead, turn],
                "asks": self.asks[lead, turn].astype(int),
            }
        )


def _near_copies(rng: np.random.Generator, originals: pd.DataFrame) -> pd.DataFrame:
    """The same facts as two other systems hold them, slightly out."""
    copies = {
        f"{name}_v{version}": column + rng.normal(0, 0.15 * column.std(ddof=0), len(column))
        for name, column in originals.items()
        for version in (2, 3)
    }
    return pd.DataFrame(copies, dtype="float32")


def _noise(rng: np.random.Generator, n: int, width: int) -> pd.DataFrame:
    """Skewed columns that say nothing about the outcome, in families of one to five near-copies."""
    members = [(family, version) for family in range(width) for version in range(1, family % 5 + 2)][:width]
    families = [family for family, _ in members]
    shared = rng.standard_normal((n, len(set(families))), dtype="float32")[:, families]
    values = np.exp(0.5 * shared + 0.1 * rng.standard_normal((n, width), dtype="float32"))
    names = [f"crm_{family:03}" + (f"_v{version}" if version > 1 else "") for family, version in members]
    return pd.DataFrame(values, columns=names)
