import json

import pytest

import int2ba
from tests.commands import cli
from tests.shops import day, frame, query


def test_figures_equal_a_count_by_hand():
    """With twelve items on sale, a's own two lead the list and the rarest misses the first five."""
    usual = " ".join(f"u{n}" for n in range(9))
    purchases = frame(
        ("a", 0, "milk tea"), ("b", 0, f"{usual} rare"), ("c", 1, usual), ("a", 10, "milk rare")
    )
    results = int2ba.evaluate(purchases, models="buy-again", nights=1)
    at_5 = results[(results.k == 5) & (results.plan_age == 0)].set_index(["items", "metric"]).value
    assert at_5["all"].to_dict() == pytest.approx(
        {"recall": 1 / 2, "f1": 2 / 7, "hit_ratio": 1, "ndcg": 1 / (1 + 0.63093)}, abs=1e-4
    )
    assert (at_5["repeat", "recall"], at_5["new", "recall"]) == (1, 0)


def test_the_interval_equals_a_count_by_hand_that_takes_each_customer_as_one_draw():
    """`popular` lists the crowd's five first, and `buy-again` a customer's own five."""

    def five(name):
        return " ".join(f"{name}{n}" for n in range(5))

    purchases = frame(
        *((f"crowd {n}", 0, five("hit")) for n in range(9)),
        *((name, 0, five(name)) for name in "abc"),
        ("a", 10, "a0"),  # buy-again's recall 1, popular's 0
        ("a", 11, "a1"),  # 1, 0
        ("b", 10, "b0 hit0"),  # 1/2, 1/2
        ("c", 11, "hit0"),  # 0, 1
    )
    results = int2ba.evaluate(purchases, models="buy-again", against="popular", nights=2)
    [row] = results.query(
        "model == 'buy-again' & metric == 'recall' & k == 5 & items == 'all' & plan_age == 0"
    ).itertuples()
    # The gains 1, 1, 0 and -1 have the mean 1/4. Each customer's lie above it by 3/2, -1/4, -5/4.
    error = (3 / 2 * (1.5**2 + 0.25**2 + 1.25**2)) ** 0.5 / 4
    assert row.gain == 0.25
    assert list(row.gain_interval) == pytest.approx([0.25 - 1.96 * error, 0.25 + 1.96 * error])


@pytest.mark.slow
def test_it_agrees_with_the_jobs_own_record_and_an_old_plan_does_worse(shop, tmp_path):
    results = int2ba.evaluate(**shop.files, models=["int2ba", "trend"], start=day(91), nights=3)
    recall = results.query("metric == 'recall' and k == 10 and items == 'all'")
    recall = recall.set_index(["model", "plan_age"])
    assert recall.value["int2ba", 0] > recall.value["int2ba", 7]
    assert not list(tmp_path.iterdir())

    for number in range(91, 95):
        int2ba.run(**shop.files, as_of=day(number), home="home", model="trend")
    [(recorded,)] = query(
        tmp_path / "home", "select sum(baskets * recall_at_10) / sum(baskets) from accuracy"
    )
    assert recall.value["trend", 0] == pytest.approx(recorded)


@pytest.mark.slow
def test_the_command_prints_tables_or_json(shop):
    arguments = ["evaluate", *shop.flags, "--models", "trend,popular", "--nights", "2"]
    results = json.loads(cli(*arguments, "--json").stdout)["results"]
    assert len(results) == 2 * 3 * 12 * 3
    tables = cli(*arguments).stdout
    assert "A plan 7 days old, new items" in tables and f"{results[0]['value']:.3f} (" in tables


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"models": ["oracle"]}, 'no model "oracle"'), ({"start": day(300)}, "No returning customer")],
)
def test_what_cannot_be_evaluated_is_named(shop, options, cause):
    with pytest.raises(int2ba.Int2BaError, match=cause):
        int2ba.evaluate(**shop.files, **options)
