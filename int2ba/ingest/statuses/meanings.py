"""Says what each status in a table means, and leaves out the rows that were not bought."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa

from int2ba.database import literal, step
from int2ba.errors import DataError
from int2ba.ingest.columns.layouts import (
    BOUGHT,
    CANCELLED,
    DOUBTFUL_BESIDE,
    NAME_ENDINGS,
    NOT_A_SALE,
    REFUNDED,
    REVERSAL,
    Layout,
    listed,
)
from int2ba.ingest.columns.names import plain
from int2ba.ingest.quoting import masked
from int2ba.ingest.staging import Staged
from int2ba.ingest.statuses import words as known
from int2ba.ingest.statuses.columns import StatusColumn, status_columns
from int2ba.ingest.statuses.doubts import Doubt
from int2ba.settings import Source

MOST_VALUES = 1000  # a column with more is no status


class Status(NamedTuple):
    column: str
    value: str
    rows: int
    meaning: str
    is_guess: bool  # the word is not one that we know


Statuses = Mapping[StatusColumn, list[Status]]


def read_statuses(staged: Staged, source: Source) -> Statuses:
    """Each column that holds statuses, with what its values mean."""
    read, recall = {}, staged.table.recall
    for column in status_columns(staged.header):
        counts = _counts(staged, column)
        has_blanks = counts.pop(None, 0)  # with none, there is nothing to carry down
        found = _statuses(staged, column, counts, source) if 0 < len(counts) <= MOST_VALUES else []
        meanings = dict.fromkeys(counts, BOUGHT) | {s.value: s.meaning for s in found}
        recall.decide("statuses", {(column.place, cell): m for cell, m in meanings.items()})
        if found:
            read[column if has_blanks else replace(column, reach="line")] = found
    return read


def _counts(staged: Staged, column: StatusColumn) -> dict[Any, int]:
    """The rows of each value, the commonest first. Empty if there are too many."""
    _show(staged, column)
    rows = step(staged.db, "extract/status_values", header=column.name, most=MOST_VALUES)
    if staged.rows and not rows:
        staged.table.recall.needs_all("a column that may be a status has too many values")
    counts: Counter[str | None] = Counter()
    for row in staged.table.recall.of_every_part(f"status {column.place}", rows):
        counts[row["cell"]] += row["rows"]
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0] or "")))


def mark_lines(staged: Staged, statuses: Statuses) -> None:
    """Makes the view `marked`: the dated rows, with what their own cells say against them."""

    def says(meaning: str) -> str:
        listings = {
            _cell(column): ", ".join(literal(s.value) for s in values if s.meaning == meaning)
            for column, values in statuses.items()
        }
        tests = [f"{cell} in ({listing})" for cell, listing in listings.items() if listing]
        return f"({' or '.join(tests) or 'false'}) is true"

    signs = [(says(meaning), meaning) for meaning in (NOT_A_SALE, CANCELLED, REFUNDED)]
    signs += [(f"suffix(name, {literal(end)})", meaning) for end, meaning in NAME_ENDINGS.items()]
    barring = " ".join(f"when {sign} then '{meaning}'" for sign, meaning in signs)
    staged.db.execute(
        "create or replace temp view marked as "
        f"select *, case {barring} end as barred_as, {says(REVERSAL)} as is_reversal from dated"
    )


def carry_statuses(staged: Staged, statuses: Statuses) -> None:
    """Takes a status that stands on an order's first row down its other rows."""
    for column, values in statuses.items():
        barring = [{"cell": s.value, "meaning": s.meaning} for s in values if s.meaning != BOUGHT]
        if barring and column.reach != "line":
            staged.table.recall.needs_all("a status may stand on only one of an order's rows")
            _show(staged, column)
            staged.db.register("barring", pa.Table.from_pylist(barring))
            step(staged.db, "extract/carry_statuses", reach=column.reach)


def _cell(column: StatusColumn) -> str:
    macro = {"time": "whether_set", "flag": "flag_of"}.get(column.kind)
    return f"{macro}(text{column.place})" if macro else f"text{column.place}"


def _show(staged: Staged, column: StatusColumn) -> None:
    staged.view_by_part(
        "status_cells", cell=f"said({_cell(column)})", written=f"text{column.place}"
    )


def _statuses(
    staged: Staged, column: StatusColumn, counts: Mapping[str, int], source: Source
) -> list[Status]:
    """Empty if the column turns out to hold something else."""
    said = {cell: known.wording(cell) for cell in counts}
    found = _meanings(column, set(said.values()), staged.header.layout)
    bought = set(map(known.wording, source.bought)) & set(said.values())
    for text in set(map(known.wording, source.not_bought)) & set(said.values()):
        if found.get(text, BOUGHT) == BOUGHT:  # or else we know better in which way it was not
            found[text] = CANCELLED
    found |= dict.fromkeys(bought, BOUGHT)

    unknown = [cell for cell, text in said.items() if text not in found]
    doubt = Doubt(column, counts, unknown, set(found.values()))
    if doubt.is_no_status:
        return []
    if doubt.is_a_question:
        values = ", ".join(f'"{masked(cell)}"' for cell in unknown[:10])
        raise DataError(
            f'{staged.table.name}: which values of "{column.name}" are purchases ({values})? List '
            'them in int2ba.toml, as in source.bought = ["4"], and others in source.not_bought. '
            'If the column says nothing of that, set source.columns.status = "".'
        )
    otherwise = doubt.caution.otherwise
    # Once the user has listed the events that count, the rest need no mention.
    guesses = set(unknown) if otherwise == BOUGHT or not bought else set()
    return [
        Status(column.name, cell, counts[cell], found.get(text, otherwise), cell in guesses)
        for cell, text in said.items()
    ]


def _meanings(column: StatusColumn, texts: set[str], layout: Layout) -> dict[str, str]:
    """Of those texts that we know."""
    if column.kind == "return":
        return {text: REFUNDED if known.RETURN_DONE.fullmatch(text) else BOUGHT for text in texts}
    found = {
        text: meaning
        for meaning, pattern in reversed(known.MEANINGS)
        for text in filter(pattern.fullmatch, texts)
    }
    found |= {text: layout.statuses[text] for text in texts & layout.statuses.keys()}
    rest = texts - found.keys()
    if column.kind in ("flag", "time"):
        if_unset = NOT_A_SALE if column.if_set == BOUGHT else BOUGHT
        found |= dict.fromkeys(filter(known.YES.fullmatch, rest), column.if_set)
        return found | dict.fromkeys(filter(known.NO.fullmatch, rest), if_unset)
    if only := {plain(name): sales for name, sales in layout.only.items()}.get(plain(column.name)):
        sales = set(map(known.wording, listed(only)))
        return found | {text: BOUGHT if text in sales else NOT_A_SALE for text in rest}
    if column.kind == "state":
        rest -= {DOUBTFUL_BESIDE[text] for text in rest & DOUBTFUL_BESIDE.keys()}
        return found | dict.fromkeys(filter(known.UNDER_WAY.fullmatch, rest), BOUGHT)

    tiers = [set(filter(tier.fullmatch, rest)) for tier in known.SALES]
    if column.kind == "event":  # a shop's trackers may change, and it logs no purchases of its own
        tiers[1:3] = [tiers[1] | tiers[2]]
    sales, others = next(filter(None, tiers), set()), set().union(*tiers)
    if column.kind == "event":
        others |= {*found, *filter(known.BROWSING.fullmatch, rest)}
        found = {t: REVERSAL for t in found if known.UNDOING.fullmatch(t) or found[t] == REVERSAL}
    else:
        if goods := set(filter(known.GOODS.fullmatch, rest)):
            sales = goods | (sales - tiers[-1])
        if sales - tiers[-1]:
            others |= set(filter(known.BOOKKEEPING.fullmatch, rest))
            if NOT_A_SALE in found.values():  # a log of events, under another name
                others |= set(filter(known.BROWSING.fullmatch, rest))
    return dict.fromkeys(others, NOT_A_SALE) | dict.fromkeys(sales, BOUGHT) | found
