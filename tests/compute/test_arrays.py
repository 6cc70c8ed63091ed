import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from int2ba.compute.arrays import descending, keep_best

merits = st.lists(st.sampled_from([0, 1e-40, 0.5, 1, 3, np.inf]) | st.floats(0, 9), max_size=50)


@given(merits, st.integers(0, 20))
def test_the_quick_sorts_equal_a_stable_one(values, limit):
    merit = np.abs(np.array(values, np.float32))
    order = np.argsort(-merit, kind="stable")
    assert descending(merit).tolist() == order.tolist()
    kept = keep_best(np.arange(len(merit), dtype=np.int32), merit, limit)
    assert kept.tolist() == sorted(order[:limit])
