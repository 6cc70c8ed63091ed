"""Plans, accuracy and the state of a home folder, as tables for the terminal."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from rich import box
from rich.table import Table

from int2ba.database import step
from int2ba.errors import Int2BaError
from int2ba.ids import customer_id
from int2ba.report.grouping import grouped, told_apart
from int2ba.store.home import Home
from int2ba.store.reading import read_results
from int2ba.store.stage_results import Chosen
from int2ba.terminal import printable, stdout

MOST_SHOWN = 500  # rows


def say(text: str) -> None:
    stdout.print(printable(text), soft_wrap=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in header:
        drawn.add_column(name, overflow="fold")
    for row in rows:
        drawn.add_row(*("" if cell is None else printable(str(cell)) for cell in row))
    stdout.print(drawn)


def show_plan(home: Home, user: str) -> None:
    with read_results(home) as db:
        rows = step(db, "read/plan_of", user_id=customer_id(user))
        intentions = step(db, "read/intentions")
        if not rows and step(db, "read/customer", user_id=customer_id(user)):
            say(f"The rules leave no item to plan for {user}.")
            return
    if not rows:
        raise Int2BaError(f'There is no plan for "{user}": no such customer has bought anything.')
    first, names = rows[0], told_apart(rows)
    say(f"Plan for {user} on {first['as_of']} ({first['source']}, {first['model_version']})")
    lines: list[Sequence[object]] = []
    for heading, group in grouped(rows, intentions).items():
        lines += [[]] if lines else []
        lines.append(["", "", f"{heading}:"])
        lines += (
            [
                row["rank"],
                "yes" if row["in_basket"] else "",
                names[row["item_id"]],
                f"{row['probability']:.0%}",
                row["reason"],
            ]
            for row in group
        )
    table(["Rank", "Basket", "Item", "Chance", "Why"], lines)


def show_audience(rows: Any) -> None:
    """`rows` is an Arrow table, whose library --help need not wait for."""
    if not len(rows):
        say("The rules leave no customer.")
    names = told_apart(shown := rows[:MOST_SHOWN].to_pylist())
    for item, found in groupby(shown, itemgetter("item_id")):
        say(f"Likeliest to buy {names[item]} within seven days")
        lines = ([row["user_id"], f"{row['probability']:.1%}", row["reason"]] for row in found)
        table(["Customer", "Chance", "Why"], lines)
    if len(rows) > MOST_SHOWN:
        say(f"These are {MOST_SHOWN} of {len(rows):,} rows. --output FILE writes them all.")


def show_accuracy(chosen: Chosen) -> None:
    if not (found := chosen.held_out):
        return
    say(f"Accuracy on {found.baskets:,} recent baskets that the model was not trained on")
    table(
        ["", "NDCG@10", "Recall@10"],
        [
            [chosen.model, f"{found.ndcg_at_10:.3f}", f"{found.recall_at_10:.3f}"],
            [
                "buy-again",
                f"{found.buy_again_ndcg_at_10:.3f}",
                f"{found.buy_again_recall_at_10:.3f}",
            ],
        ],
    )


def show_comparison(comparison: dict[str, Any]) -> None:
    def cell(row: dict[str, Any]) -> str:
        if row["model"] == comparison["against"] or not row["gain_interval"]:
            return f"{row['value']:.3f}"
        return (
            f"{row['value']:.3f} ({row['gain']:+.3f} ±{row['gain_interval'][1] - row['gain']:.3f})"
        )

    say(
        f"{comparison['first_day']} to {comparison['last_day']}. In brackets: the gain over "
        f"{comparison['against']}, with its 95% interval.\n"
    )
    for (age, kind), part in groupby(comparison["results"], itemgetter("plan_age", "items")):
        rows = list(part)
        plan = f"A plan {age} days old" if age else "Last night's plan"
        say(f"{plan}, {kind} items ({rows[0]['baskets']:,} baskets)")
        lines = groupby(rows, itemgetter("metric", "k"))
        table(["", *comparison["models"]], ([f"{m}@{k}", *map(cell, own)] for (m, k), own in lines))
