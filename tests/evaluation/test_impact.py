import json

import numpy as np
import pyarrow as pa
import pytest

import int2ba
from int2ba.errors import Int2BaError
from int2ba.evaluation.gain import gain
from int2ba.store import control
from int2ba.store.stage_results import Control
from tests.commands import cli
from tests.shops import day, query


def trials(lift, count):
    """Takings as uneven as a wholesaler's."""
    random = np.random.default_rng(0)
    size = random.lognormal(0, 1.5, 2000)
    earlier, later = size * random.poisson(1.5, (2, 2000)) * random.lognormal(0, 0.5, (2, 2000))
    groups = random.random((count, 2000)) < 0.1
    return np.array([gain(later * (1 + lift * ~g), earlier[:, None], g) for g in groups]).T


@pytest.mark.parametrize("truth", [0, 0.3])
def test_the_interval_holds_the_truth_19_times_in_20(truth):
    lift, low, high, _ = trials(truth, 100)
    assert 0.89 <= ((low <= truth) & (truth <= high)).mean() <= 0.99
    assert np.median(lift) == pytest.approx(truth, abs=0.07)


def test_one_freak_order_hardly_moves_it():
    random = np.random.default_rng(0)
    spend, aside = random.lognormal(0, 1, 5000), np.arange(5000) < 500
    usual, freak = (
        gain(np.append(spend[:-1], last), np.ones((5000, 1)), aside) for last in (1, 1e5)
    )
    assert freak == pytest.approx(usual, abs=0.005)


def test_earlier_spend_narrows_the_interval():
    random = np.random.default_rng(0)
    usual, aside = random.lognormal(0, 1, 5000), random.random(5000) < 0.1
    spend = usual * random.lognormal(0, 0.1, 5000)
    known, unknown = (gain(spend, x[:, None], aside) for x in (usual, random.random(5000)))
    assert known.smallest_seen < unknown.smallest_seen / 5


def test_a_larger_group_holds_the_smaller_and_a_respelt_id_keeps_its_side():
    ids = pa.array([f"00{n}X" for n in range(5000)])
    small, large = (control.in_control(Control(salt="s", share=s), ids) for s in (0.1, 0.3))
    assert (large >= small).all() and [small.mean(), large.mean()] == pytest.approx(
        [0.1, 0.3], abs=0.02
    )
    respelt = pa.array([f"{n}x" for n in range(5000)])
    assert (control.in_control(Control(salt="s", share=0.1), respelt) == small).all()


def group(home):
    return {user for (user,) in query(home, "select user_id from customers where in_control")}


def test_the_endpoints_flag_is_the_tables(campaign_night):
    plans = int2ba.load(campaign_night).plan([*(f"c{n}" for n in range(100)), None], k=1)
    flagged = set(plans[plans.in_control].user_id)
    assert flagged == group(campaign_night) & set(plans.user_id) != set()


def test_without_a_group_or_a_week_it_says_so(first_night, campaign_night):
    assert not group(first_night)
    with pytest.raises(Int2BaError, match="no control group"):
        int2ba.impact(first_night)
    found = json.loads(cli("impact", "--json", "--home", campaign_night).stdout)
    assert (found["verdict"], found["days"], found["spend"]["lift"]) == ("too early", 0, None)
    assert "too early" in cli("impact", "--home", campaign_night).stdout


def test_a_planted_gain_is_found_and_a_changed_share_mixes_nobody(campaign, shop):
    def night(number, share):
        settings = {"train": "none", "control": {"share": share}, "accept": ["prices"]}
        return int2ba.run(raised, shop.items, as_of=day(number), home=campaign, **settings).run

    first, lines = group(campaign), shop.frame
    reached = ~lines.user_id.isin(first) & (lines.purchased_at >= day(90))
    raised = lines.assign(amount=lines.amount * (1 + 2 * reached))
    night(92, 0.4)
    second = group(campaign)
    assert second > first
    assert cli("rollback", "--home", campaign).returncode == 0
    assert (
        group(campaign)
        == {user for (user,) in query(campaign, "select user_id from customers")} & second
    )

    night(100, 0.4)
    found, known = int2ba.impact(campaign), set(lines[lines.purchased_at < day(90)].user_id)
    sizes = len(first), len(known - group(campaign)), len(known & group(campaign) - first)
    assert (found["control"], found["rest"], found["changed_sides"]) == sizes
    assert found["days"] == 10 and found["spend"]["low"] > 0
    assert found["spend"]["lift"] == pytest.approx(2, abs=1.5) and found["verdict"] == "gain"
    assert found["words"][0] in (campaign / "report.html").read_text()
    later = int2ba.impact(campaign, since=day(93))
    assert (later["changed_sides"], later["days"]) == (0, 7)

    assert "no longer have a control group" in " ".join(night(100, 0).warnings)
    assert not group(campaign) and int2ba.impact(campaign) == found
