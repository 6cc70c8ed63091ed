"""The Ta-Feng folds of "A Next Basket Recommendation Reality Check" (Li et al., TOIS 2023).

    python -m benchmarks.reality_check FOLDER [--role val]

The data has no dates, so each customer's baskets are laid a week apart, counting back from their
last. Training customers' last baskets fill the week before the day on which the rest are predicted.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.peers import fitted
from benchmarks.tables import print_table
from int2ba.compute.arrays import Flags
from int2ba.data.history import History
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.database import connect
from int2ba.evaluation.metrics import hit_ratio, recall
from int2ba.evaluation.replay import replay
from int2ba.models.baselines.counting import BuyAgain
from int2ba.models.interface import Scorer, Scores

TARGET_DAY = 10_000
CHECK = "buy-again-by-first-purchase"
DATED = """
select user_id, item_id, role,
    ($day - 7 * (max(basket_number) over (partition by user_id) - basket_number)
        - if(role = 'train', 1 + dense_rank() over (order by user_id) % 7, 0))::integer as day
from (select distinct * from read_parquet($baskets)) join read_parquet($folds) using (user_id)
where fold = $fold
"""


class TheirBuyAgain(BuyAgain):
    """Ties among a customer's items go to the one bought first, not to the better seller.

    It is here to check our metric code against the published figure.
    """

    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        ours = super().scorer(history, today, offered)

        def score(queries: Queries) -> Scores:
            (start, item, value), baskets, visits = ours(queries), queries.baskets, queries.visits
            for n, (first, end) in enumerate(zip(visits.first, visits.end, strict=True)):
                own = Counter(baskets.item[baskets.line_start[first] : baskets.line_start[end]])
                place = {i: 1000 - rank for rank, (i, _) in enumerate(own.most_common())}
                rows = range(start[n], start[n + 1])
                value[rows] = [place.get(item[row], value[row]) for row in rows]
            return Scores(start, item, value)

        return score


def score_fold(folder: Path, fold: int, role: str, name: str) -> list[float]:
    files = {table: str(folder / f"{table}.parquet") for table in ("baskets", "folds")}
    asked = {"day": TARGET_DAY, "fold": fold, **files}
    lines: pa.Table = connect().sql(DATED, params=asked).to_arrow_table()
    history = History.from_tables(lines)
    judged = history.customers.encode(lines["user_id"].filter(np.array(lines["role"]) == role))
    shown = history.only(history.baskets.day < TARGET_DAY)
    targets = Targets.of_visits(history.baskets, history.baskets.start[np.unique(judged) + 1] - 1)
    model = TheirBuyAgain() if name == CHECK else fitted(name, shown, TARGET_DAY - 1)
    hit, sizes = replay(model, shown, targets).hit, targets.sizes
    # Their NDCG divides by the ideal gain of the whole true basket.
    discount = 1 / np.log2(np.arange(sizes.max(initial=10)) + 2)
    ndcg = hit[:, :10] @ discount[:10] / discount.cumsum()[sizes - 1]
    measured = recall(hit, sizes, 10), recall(hit, sizes, 20), ndcg, hit_ratio(hit, sizes, 10)
    return [float(values.mean()) for values in measured]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--role", choices=["val", "test"], default="test")
    parser.add_argument(
        "--models", nargs="+", default=["int2ba", "trend", "tifu-knn", "buy-again", CHECK]
    )
    arguments = parser.parse_args()

    def row(name: str) -> list[object]:
        folds = [score_fold(arguments.folder, fold, arguments.role, name) for fold in range(3)]
        return [name, *np.mean(folds, axis=0).tolist()]

    print_table(
        ["Model", "Recall@10", "Recall@20", "NDCG@10", "Hit ratio@10"], map(row, arguments.models)
    )


if __name__ == "__main__":
    main()
