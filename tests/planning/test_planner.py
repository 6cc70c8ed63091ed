"""The loaded planner of the Python API."""

import json

import pandas as pd
import pytest
import torch

import int2ba
from int2ba.endpoint.responder import Responder
from int2ba.store.home import Home
from tests.shops import day, frame, query


@pytest.fixture(scope="module")
def planner(first_night):
    return int2ba.load(first_night)


def listed(plans):
    return list(zip(plans.item_id, plans.probability, plans.in_basket, plans.reason, strict=True))


def test_it_gives_the_rows_of_the_table(planner, first_night):
    assert listed(planner.plan(["c1", "c2"])) == query(
        first_night,
        """select item_id, probability, in_basket, reason from next_baskets
           where user_id in ('c1', 'c2') order by user_id, rank""",
    )


@pytest.mark.parametrize("user", ["c1", "c2", "c3"])
def test_a_computed_plan_agrees_with_the_stored_one(planner, user):
    longer = planner.plan(user, k=100)
    assert longer.item_id.nunique() == 100
    pd.testing.assert_frame_equal(longer[:20], planner.plan(user), atol=1e-5)


def test_a_stranger_gets_a_full_labelled_fallback(planner):
    plans = planner.plan("never seen")
    assert plans.item_id.nunique() == 20 and set(plans.source) == {"trend"}


def test_a_customer_with_one_basket_gets_a_full_plan_of_their_own(planner):
    plans = planner.plan("new", history=frame(("new", 80, "i200 unheard-of")))
    assert len(plans) == 20 and set(plans.source) == {"model"}
    assert plans.set_index("item_id").reason["i200"] == "bought once, 10 days ago"


def test_a_history_that_repeats_stored_purchases_changes_nothing(planner, shop):
    known = shop.frame[shop.frame.purchased_at < day(90)]
    pd.testing.assert_frame_equal(planner.plan("c1", history=known), planner.plan("c1"), atol=1e-5)


def test_excluded_items_and_the_cart_are_left_out_and_the_list_refilled(planner):
    best = planner.plan("c1").item_id.tolist()
    plans = planner.plan("c1", exclude=best[0], cart=best[1:3])
    assert len(plans) == 20 and not set(plans.item_id) & set(best[:3])


def test_an_empty_home_says_what_to_do(tmp_path):
    with pytest.raises(int2ba.Int2BaError, match="Nothing is published"):
        int2ba.load(tmp_path)


def test_requests_answered_together_get_what_each_gets_alone(first_night):
    home = Home(first_night)
    threads, responder = torch.get_num_threads(), Responder(first_night, home.published().id)
    torch.set_num_threads(threads)
    bought = [{"date": str(day(89)), "items": ["i7", "i15"]}]
    requests = [
        {"user_id": user, **more}
        for user in ("c9", "nobody", "c2", "c9")
        for more in ({"k": 3}, {"k": 30}, {"cart": ["i1"]}, {"history": bought}, {"k": 0})
    ]
    bodies = [json.dumps(request).encode() for request in requests]
    for body, (status, together) in zip(bodies, responder.respond(bodies), strict=True):
        [(its_status, alone)] = responder.respond([body])
        assert status == its_status == (400 if b'"k": 0' in body else 200)
        assert together | {"items": None} == alone | {"items": None}
        chances = [
            {row["item_id"]: row["probability"] for row in reply.get("items", [])}
            for reply in (together, alone)
        ]
        assert chances[0] == pytest.approx(chances[1], abs=0.005)
