"""Settles whether 1.234 is about one or a thousand, which a file's other numbers must show."""

import pyarrow as pa

from int2ba.database import step
from int2ba.errors import DataError
from int2ba.ingest.staging import Staged


def read_numbers(staged: Staged, chosen: str | None) -> None:
    """Makes the tables `numbers`, with both readings of each cell, and `decimal_marks`."""
    db, marks = staged.db, [chosen or staged.table.decimal] * len(staged.table.parts)
    recall = staged.table.recall
    step(db, "extract/numbers")
    if not marks[0]:
        seen: dict[int, set[str]] = {}
        rows = recall.of_every_part("numbers", step(db, "extract/marks_shown"))
        for row in rows:
            seen.setdefault(row["part"], set()).update({row["mark"]} - {"either"})
        anywhere = set().union(*seen.values())
        for row in rows:
            if row["mark"] == "either":
                # A short file that shows nothing follows the others with its columns.
                shown = seen[row["part"]] or anywhere
                if len(shown) != 1:
                    file, number = staged.place(row["row"])
                    raise DataError(
                        f"{file}: a number could have a decimal or a thousands mark (row {number}: "
                        f'{row["cell"]}).\nSet source.decimal = "." or "," in int2ba.toml.'
                    )
                [marks[row["part"]]] = shown
    recall.decide("numbers", dict(zip(recall.numbers, marks, strict=True)))
    db.register(
        "decimal_marks", pa.table({"part": range(len(marks)), "mark": pa.array(marks, pa.string())})
    )
