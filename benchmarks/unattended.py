"""Many nights in a row into one home with --train auto, against training afresh.

    python -m benchmarks.unattended FOLDER --start 2017-11-02

Every few nights a new model is trained in full, and both plan that day's baskets.
"""

import argparse
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import int2ba
from benchmarks.data import load_history
from benchmarks.peers import fitted
from benchmarks.tables import print_table
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import paired_gain
from int2ba.evaluation.replay import replay
from int2ba.store.home import Home
from int2ba.store.reading import read_results
from int2ba.store.records import required
from int2ba.store.release import Release
from int2ba.training.holdout import last_training_day


def _newcomers(home: Home, first: History) -> list[int]:
    """How many planned customers and items the first night did not know."""
    with read_results(home) as db:
        plans = db.table("next_baskets").to_arrow_table()
    known = {"user_id": first.customers, "item_id": first.items}
    return [int((ids.encode(plans[name].unique()) < 0).sum()) for name, ids in known.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--start", type=date.fromisoformat, required=True)
    parser.add_argument("--nights", type=int, default=60)
    parser.add_argument("--every", type=int, default=5)
    asked = parser.parse_args()
    files = asked.folder / "transactions.parquet", asked.folder / "items.parquet"
    history, modes = load_history(asked.folder), Counter[str]()
    judged, rows = [], []

    with TemporaryDirectory() as scratch:
        home = Home(Path(scratch))
        for night in range(asked.nights):
            run = int2ba.run(*files, as_of=asked.start + timedelta(night), home=home.root).run
            modes[
                f"{required(run.trained).mode}, {required(run.chosen).decision} model planned"
            ] += 1
            if night == 0:
                first = History.load(home.folder(run).history)
            targets = Targets.of_days(history.baskets, run.day, run.day)
            if night % asked.every == asked.every - 1 and len(targets):
                fresh = fitted("int2ba", history, last_training_day(history, run.day))
                models = Release(home, run).model, fresh
                ndcg = [replay(model, history, targets).ndcg_at_10() for model in models]
                judged.append([*ndcg, targets.customer])
                size = sum(path.lstat().st_size for path in home.root.rglob("*")) // 10**6
                means = (float(values.mean()) for values in ndcg)
                rows.append([night + 1, len(targets), *means, size, *_newcomers(home, first)])

    header = ["Night", "Baskets", "NDCG@10", "Trained afresh", "MB", "New customers", "New items"]
    print_table(header, rows)
    auto, afresh, customers = map(np.concatenate, zip(*judged, strict=True))
    gain, error = np.array(paired_gain(auto, afresh, customers)) / afresh.mean()
    print(f"\nNDCG@10 {auto.mean():.4f} against {afresh.mean():.4f}: {gain:+.2%} ± {2 * error:.2%}")
    print(dict(modes))


if __name__ == "__main__":
    main()
