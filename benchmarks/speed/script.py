"""The night that a user might script instead: script.py SOURCE AS_OF OUT.duckdb

ALS with 100 factors, and a table of each customer's top 20. It checks and explains nothing.
"""

import sys

import duckdb
import numpy as np
import pyarrow as pa
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

TOP = 20
PAIRS = """
create temp table pairs as
select user_id, item_id, count(*)::float as times from read_parquet($source)
where purchased_at < $as_of::date and quantity > 0 group by user_id, item_id
"""


def night(source: str, as_of: str, out: str) -> None:
    with duckdb.connect(out) as db, threadpool_limits(1, "blas"):
        db.execute(PAIRS, {"source": source, "as_of": as_of})
        for table, key, place in [("who", "user_id", "y"), ("what", "item_id", "x")]:
            db.execute(
                f"create temp table {table} as "
                f"select {key}, row_number() over ()::integer - 1 as {place} from pairs group by 1"
            )
        cells = db.sql("select times, y, x from pairs natural join who natural join what")
        times, *places = cells.fetchnumpy().values()
        bought, model = csr_matrix((times, places)), AlternatingLeastSquares(100, random_state=0)
        model.fit(bought, show_progress=False)
        everyone = np.arange(bought.shape[0])
        best, scores = model.recommend(everyone, bought, TOP, filter_already_liked_items=False)
        db.register(
            "best",
            pa.table({"y": everyone.repeat(TOP), "x": best.ravel(), "score": scores.ravel()}),
        )
        db.execute(
            "create or replace table plans as "
            "select user_id, item_id, score from best natural join who natural join what"
        )


if __name__ == "__main__":
    night(*sys.argv[1:])
