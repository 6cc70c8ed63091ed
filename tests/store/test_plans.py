import numpy as np

from int2ba.compute.blocks import blocks
from int2ba.planning.plans import Plans
from int2ba.store import plans as stored


def test_any_customers_get_their_own_plans_whichever_parts_hold_them(tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "PART", 7)
    random = np.random.default_rng(0)
    whole = Plans(*random.integers(1000, size=(4, 50, 3)), random.integers(4, size=50))
    stored.save_plans([tmp_path / "plans"], ([whole.take(rows)] for rows in blocks(50, 4)))
    found = stored.StoredPlans(tmp_path / "plans", 50)
    for count in random.integers(1, 80, 20):
        customers = np.sort(random.integers(50, size=count))
        for read in (found.of, found.sample):
            np.testing.assert_equal(read(customers), whole.take(customers))
