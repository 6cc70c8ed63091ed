from importlib import import_module

import numpy as np
import pytest

from int2ba.features import association, cart, intention, likeness, rhythm, week
from int2ba.features.layout import CART, CART_SIGNALS, GROUPS, HABITS, SIGNALS, WEEKLY

MEANINGS = GROUPS | {"cart": cart.FEATURES, "rhythm": rhythm.FEATURES | rhythm.BY_DAY}
MEANINGS |= {"association": association.FEATURES, "week": week.FEATURES}
MEANINGS |= {"likeness": likeness.FEATURES, "intention": intention.FEATURES | intention.COURSE}


@pytest.mark.parametrize("group", MEANINGS)
def test_every_feature_has_a_meaning_and_a_case_worked_by_hand(group):
    by_hand = import_module(f"tests.features.test_{group}").BY_HAND
    assert {name for name, meaning in MEANINGS[group].items() if meaning} == set(by_hand)
    assert [name for name, value in by_hand.items() if not np.any(value)] == []


def test_names_are_unique_since_a_stored_model_picks_its_columns_by_name():
    names = (*HABITS, *SIGNALS, *CART, *CART_SIGNALS, *WEEKLY)
    assert len(set(names)) == len(names)
