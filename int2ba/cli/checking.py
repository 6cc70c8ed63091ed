"""What `int2ba check` prints."""

import csv
import json
import sys

from int2ba.cli.views import say, table
from int2ba.database import sql_text, step
from int2ba.source.staging import Staged
from int2ba.trials.check import Checked

MOST_FILES_SHOWN = 3


def show_reading(checked: Checked) -> None:
    alike: dict[object, list[Staged]] = {}
    for staged in checked.read:
        alike.setdefault((*staged.columns.items(), staged.unused), []).append(staged)
    for files in alike.values():
        names, more = [staged.name for staged in files], len(files) - MOST_FILES_SHOWN
        say(", ".join(names[:MOST_FILES_SHOWN]) + (f" and {more} more" if more > 0 else ""))
        table(
            ["Its column", "Read as"], ([theirs, ours] for ours, theirs in files[0].columns.items())
        )
        if files[0].unused:
            say(f"Not used: {', '.join(files[0].unused)}\n")

    run = checked.run
    if run.purchases:
        say(
            f"{run.rows_read:,} rows hold {run.purchases:,} purchases of {run.items:,} items by "
            f"{run.customers:,} customers, from {run.first_day} to {run.last_day}."
        )
    if left_out := step(checked.db, "read/left_out"):
        table(
            ["Left out", "Rows", "Such as"],
            (
                [
                    row["why"],
                    f"{row['rows']:,}",
                    f"row {row['row']} of {checked.read[row['file']].name}",
                ]
                for row in left_out
            ),
        )
    if charges := step(checked.db, "extract/not_goods"):
        say("These look like charges rather than goods:")
        table(
            ["Item", "Name", "Baskets"],
            ([r["item_id"], r["name"], f"{r['baskets']:,}"] for r in charges),
        )
        ids = json.dumps([row["item_id"] for row in charges], ensure_ascii=False)
        say(f"To leave them out, add this under [source] in int2ba.toml:\nignore_items = {ids}")


def print_purchases(checked: Checked) -> None:
    rows = checked.db.execute(sql_text("read/purchases"))
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(column[0] for column in rows.description)
        while some := rows.fetchmany(50_000):
            writer.writerows(some)
