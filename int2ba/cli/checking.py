"""What `int2ba check` prints."""

import csv
import sys
from contextlib import suppress

from int2ba.cli.views import say, table
from int2ba.database import sql_text, step
from int2ba.ingest.account import Reading
from int2ba.ingest.columns.layouts import BOUGHT, CANCELLED, NOT_A_SALE, REFUNDED, REVERSAL
from int2ba.ingest.statuses.meanings import Status
from int2ba.settings import Settings, as_toml
from int2ba.trials.check import Checked

MOST_FILES, MOST_STATUSES, MOST_STAND_INS = 3, 60, 50
MEANINGS = {
    BOUGHT: "bought",
    CANCELLED: "left out: cancelled",
    REFUNDED: "left out: refund",
    REVERSAL: "left out: refund; undoes a sale of the same day",
    NOT_A_SALE: "left out: not a sale",
}
REASONS = {
    "no customer": "Guests. source.columns.user_id names the customer's column.",
    "cancelled": "Cancelled, void or never paid. source.bought keeps a status.",
    "refund": "Goods or money given back. source.bought keeps a status.",
    "reversed the same day": "Sales that a refund undid on their own day",
    "zero quantity": "source.columns.quantity names the quantity's column.",
    "not a sale": "Totals, headings, payments, quotes and views. source.bought keeps a status.",
    "part of another line": "A variant's or a bundle's second row",
    "order not found": "Lines whose order is not in source.orders or the folder",
    "replaced by a newer file": "The same customer, day, item and order, exported again",
    "ignored item": "Named in source.ignore_items",
    "on or after as_of": "Too late for the day that is planned",
    "forgotten customer": "Removed by `int2ba forget`",
}
STAND_IN_SIGNS = {
    "setting": "named in source.stand_ins",
    "export": "this export's id for guests",
    "share": "half of all rows, and no id like it",
    "name": "its name",
    "pace": "{visits:,.0f} visits a day",
}


def show_reading(checked: Checked, settings: Settings) -> None:
    account = checked.account
    for reading in (*account.transactions, *account.others):
        _show_table(reading)
    for name in account.orders:
        say(f"Orders, joined to their lines by their numbers: {name}\n")
    for name, why in account.passed_over.items():
        say(f"Passed over {name}: {why}.\n")
    _show_statuses(account.statuses)
    _show_rows(checked)
    _show_stand_ins(checked)
    _show_charges(checked)
    _show_sensitive(checked, settings)


def _show_table(reading: Reading) -> None:
    names = [part.name for part in reading.staged.table.parts]
    more, layout = len(names) - MOST_FILES, reading.staged.header.layout.name
    say(", ".join(names[:MOST_FILES]) + (f" and {more:,} more" if more > 0 else ""))
    if "purchased_at" in reading.found:
        say(
            f"Layout: {layout or 'none that Int2Ba knows, so columns go by their names and values'}"
        )
    statuses = dict.fromkeys(status.column for status in reading.statuses)
    table(
        ["Its column", "Read as"],
        [
            *([theirs, ours] for ours, theirs in reading.columns.items()),
            *([name, "status"] for name in statuses),
        ],
    )
    for note in reading.notes:
        say(note)
    if reading.unused:
        say(f"Not used: {', '.join(reading.unused)}")
    setting = reading.staged.header.schema.setting
    say(f"To read another column, name it under [{setting}] in int2ba.toml.\n" if setting else "")


def _show_statuses(statuses: list[Status]) -> None:
    if not statuses:
        return
    rows: dict[Status, int] = {}
    for status in statuses:
        alike = status._replace(rows=0)
        rows[alike] = rows.get(alike, 0) + status.rows
    shown = list(rows)[:MOST_STATUSES]
    table(
        ["Column", "Status", "Rows with it", "Taken as"],
        (
            [s.column, s.value, f"{rows[s]:,}", MEANINGS[s.meaning] + " (a guess)" * s.is_guess]
            for s in shown
        ),
    )
    if more := len(rows) - len(shown):
        say(f"There are {more:,} rarer ones.")
    say("To correct or confirm one, list it under [source] in int2ba.toml, as in:")
    for key, is_bought in (("bought", True), ("not_bought", False)):
        these = [s for s in shown if (s.meaning == BOUGHT) == is_bought]
        examples = [s.value for s in these if s.is_guess] or [s.value for s in these[:1]]
        say(f"{key} = {as_toml(examples)}")
    say("")


def _show_rows(checked: Checked) -> None:
    found = checked.found
    if found.purchases:
        say(
            f"{found.rows_read:,} rows hold {found.purchases:,} purchases of {found.items:,} items "
            f"by {found.customers:,} customers, from {found.first_day} to {found.last_day}."
        )
    [lines] = step(checked.db, "check/lines")
    rows = [
        ["Kept", f"{lines['whole']:,}", "", "Rows of one customer, day and item make one purchase."]
    ]
    if lines["broken"]:
        place = checked.account.place(lines["broken_row"])
        rows.append(
            [
                "Unreadable",
                f"{lines['broken']:,}",
                place,
                "No item, or no readable date or quantity",
            ]
        )
    rows += (
        [
            f"Left out: {row['why']}",
            f"{row['rows']:,}",
            checked.account.place(row["row"]),
            REASONS[row["why"]],
        ]
        for row in step(checked.db, "check/left_out")
    )
    table(["What became of them", "Rows", "Such as", ""], rows)


def _show_stand_ins(checked: Checked) -> None:
    found = step(checked.db, "check/stand_ins")[:MOST_STAND_INS]
    if not found:
        say('No customer id looks like a stand-in for guests. To name one: stand_ins = ["0"]\n')
        return
    say("These ids stand for many people, so their rows count as guests':")
    table(
        ["Customer id", "Rows", "Found by"],
        (
            [r["user_id"], f"{r['lines']:,}", STAND_IN_SIGNS[r["found_by"]].format(**r)]
            for r in found
        ),
    )
    say(
        "To keep one that is a real customer, add it under [source] in int2ba.toml, as in:\n"
        f"real_customers = {as_toml([found[0]['user_id']])}\nName any others in stand_ins.\n"
    )


def _show_charges(checked: Checked) -> None:
    if charges := step(checked.db, "check/not_goods"):
        say("These do not sell as goods do, and are planned unless you leave them out:")
        table(
            ["Item", "Name", "Baskets", "It"],
            ([r["item_id"], r["name"], f"{r['baskets']:,}", r["why"]] for r in charges),
        )
        ids = as_toml([row["item_id"] for row in charges])
        say(f"To leave them out, add this under [source] in int2ba.toml:\nignore_items = {ids}")


def _show_sensitive(checked: Checked, settings: Settings) -> None:
    mail = settings.lists.get("mail")
    listed = mail.blocked_categories if mail else []
    barred = {label.lower() for label in (*settings.rules.blocked_categories, *listed)}
    if found := [group for group in checked.sensitive if group.label.lower() not in barred]:
        say("\nGoing by their names, you may not want these in a mail:")
        table(["Category", "Kind", "Items"], ([g.label, g.kind, f"{g.items:,}"] for g in found))
        labels = f"blocked_categories = {as_toml([*listed, *(group.label for group in found)])}"
        say(
            f"To leave them out, set this under [lists.mail] in int2ba.toml:\n{labels}"
            if mail
            else "For a list without them, and with one item of a kind, add this to int2ba.toml:\n"
            f"[lists.mail]\n{labels}\nmax_per_category = 1"
        )


def print_purchases(checked: Checked) -> None:
    rows = checked.db.execute(sql_text("read/purchases"))
    with (
        suppress(BrokenPipeError),
        open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out,
    ):
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(column[0] for column in rows.description)
        while some := rows.fetchmany(50_000):
            writer.writerows(some)
