"""From format 1 to 2. A file that is damaged stays as it is, and is found to be so later."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
from safetensors import SafetensorError, safe_open

from int2ba.atomic import building, write_text
from int2ba.compute.arrays import row_numbers
from int2ba.compute.storage import map_arrays, reading
from int2ba.data.history import History
from int2ba.errors import DamagedError
from int2ba.models.manifest import FILE, Manifest
from int2ba.planning.bars import NONE, Bars, less
from int2ba.planning.exclusions import GROUPS
from int2ba.planning.rules import Rules
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import LIVE, RECORDS, Home, RunFolder

# What the default model's weights read, in order.
FEATURES = """
share_1 share_2 share_3 share_7 share_14 share_28 share_ever share_weekday small_baskets_2
small_baskets_ever rebuy_rate_3 rebuy_rate_ever rebuy_gap usual_quantity age days_unsold price
price_last price_3 rise_1 rise_3 streak peak share_of_category category_rise baskets recent_baskets
mean_size last_size small_visits days_away visit_gap weekday_visits repeat_rate taste_for_popular
taste_for_promoted taste_for_dear times share share_since_first share_on_weekday share_of_small
days_7 days_30 days_90 baskets_70 baskets_95 days_since baskets_since days_since_first mean_gap
last_gap due gap_spread overdue stocked_up last_company last_quantity price_over_paid
latest_in_category category_times category_share category_days_30 category_days_since category_due
category_baskets_since category_variety category_small part_of_category price_in_category
department_share department_days_30 department_days_since part_of_department lift unrated guess
cart_size cart_familiar together strongest category_together own_together category_in_cart
department_in_cart twin_in_cart
"""
# Format 1 kept a run's fields side by side. Each stage's are here, after one that it always set.
REQUEST = "key scheduled deploy lifts_hold"
RESULTS = {
    "extracted": "rows_read as_of left_out purchases customers items first_day last_day",
    "trained": "training device held_out_from new_version",
    "chosen": "held_out_baskets model model_version source decision reason weights calibration "
    "stranger_calibration",
    "planned": "empty_plans",
}
HELD_OUT = "ndcg_at_10 recall_at_10 trend_ndcg_at_10 buy_again_ndcg_at_10 buy_again_recall_at_10"


def migrate(home: Home) -> None:
    steps = [
        (_shut_out_older_releases, [home.root / LIVE]),
        (_group_by_stage, sorted(home.root.glob(RECORDS))),
        (_name_features_and_files, sorted(home.root.glob(f"models/*/{FILE}"))),
        (_keep_bars_by_id, sorted(home.root.glob("runs/[0-9]*"))),
    ]
    for step, paths in steps:
        for path in paths:
            with suppress(DamagedError), reading(path, SafetensorError):
                step(path)
    _give_results_folders(home)
    with suppress(DamagedError):
        (forgotten := Forgotten.of(home)).save(home)  # its second copy
        home.save_live(home.live().changed(has_forgotten=bool(forgotten.digests)))


def _shut_out_older_releases(live: Path) -> None:
    """First, since they would misread a home that is half migrated."""
    stored = json.loads(live.read_bytes())
    if stored["format"] < 2:
        write_text(live, json.dumps(stored | {"format": 2}, indent=1))


def _group_by_stage(record: Path) -> None:
    old = json.loads(record.read_bytes())
    if "request" in old:
        return

    def fields(names: str) -> dict[str, Any]:
        return {name: old[name] for name in names.split() if name in old}

    new = fields("id today status started_at updated_at stage seconds warnings error")
    accept = old.get("accept", ["shrink"] if old.get("allow_shrink") else [])
    new["request"] = fields(REQUEST) | {"accept": accept, "as_of": old["as_of"]}
    for result, names in RESULTS.items():
        if old.get(names.split()[0]) is not None:
            new[result] = fields(names)
    if old["checks"]:
        new["validated"] = fields("checks accepted")
    if "trained" in new:
        new["trained"]["mode"] = new["trained"].pop("training")
    if "chosen" in new:
        baskets, bins = new["chosen"].pop("held_out_baskets"), old["held_out_reliability"]
        held_out = fields(HELD_OUT) | {"baskets": baskets, "reliability": bins}
        new["chosen"]["held_out"] = held_out if old["ndcg_at_10"] is not None else None
    new["published"] = fields("accuracy reliability")
    write_text(record, json.dumps(new, indent=1))


def _name_features_and_files(manifest: Path) -> None:
    old, folder = json.loads(manifest.read_bytes()), manifest.parent
    if old["format"] > 1:
        return
    # Digests would vouch for whatever is there, so it must first be seen to be whole.
    json.loads((folder / "vocabulary.json").read_bytes())
    with safe_open(folder / "weights.safetensors", "numpy"):
        pass
    features = tuple(FEATURES.split()) if old["model"] == "int2ba" else ()
    Manifest(**old | {"features": features, "format": 2}).with_files_of(folder).write(folder)


def _keep_bars_by_id(run: Path) -> None:
    """Format 1 had only flags and numbers, and at first did not say why an item was barred."""
    folder = RunFolder(run)
    if (folder.rules / "bars.json").exists():
        return
    history, rules = History.load(folder.history), Rules.load(folder.rules)
    ids, blocked = history.items.ids, map_arrays(folder.rules).get("blocked", ~rules.allowed)
    unavailable = ids.filter(~rules.allowed & ~blocked)
    available = less(ids.filter(rules.in_stock), unavailable)
    bars = Bars(ids.filter(blocked), NONE, unavailable, available, _exclusion_lines(history, rules))
    with building(folder.rules / "bars.json") as made:
        bars.save(made.parent)
        with building(folder.rules / "exclusions.arrow") as exclusions:
            made.with_name(exclusions.name).rename(exclusions)


def _exclusion_lines(history: History, rules: Rules) -> pa.Table:
    start, barred = rules.exclusions
    none, is_group = pa.nulls(1, pa.large_string()), barred >= len(history.items)
    categories, departments = (history.catalogue.labels[name].ids for name in GROUPS)
    labels = pa.concat_arrays([history.items.ids, none, categories, none, departments])
    return pa.table(
        {
            "user_id": rules.customers.ids.take(row_numbers(start)),
            "item_id": labels.take(pa.array(barred, mask=is_group)),
            "category": labels.take(pa.array(barred, mask=~is_group)),
        }
    )


def _give_results_folders(home: Home) -> None:
    """Each was a file, and `live.json` alone said which was live. Readers find it at every step."""
    live, results = home.live(), home.root / "results"
    if live.results and "/" not in live.results:
        flat = Path(live.results)
        live = live.changed(results=f"{flat.stem}/{home.results.name}")
        write_text(results / flat.stem / LIVE, live.model_dump_json(indent=1))
        with building(results / flat.stem / home.results.name) as link:
            link.symlink_to(".." / flat)
        if home.results.is_symlink():
            home.link_to(f"{flat.stem}/{home.results.name}")
        home.save_live(live)
    for file in sorted(results.glob("[0-9]*_*.duckdb*")):  # and the log of a user who wrote to one
        name, dot, ending = file.name.partition(".")
        (results / name).mkdir(exist_ok=True)
        file.replace(results / name / f"{home.results.stem}{dot}{ending}")
