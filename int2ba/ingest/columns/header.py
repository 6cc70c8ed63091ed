"""Finds which of a header's columns could be the customer, the item, the date and so on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from int2ba.errors import DataError
from int2ba.ingest.columns.layouts import UNKNOWN, Layout, layout_of, listed
from int2ba.ingest.columns.names import (
    COUNTS_SOMETHING_ELSE,
    LOOKS_LIKE_QUANTITY,
    TRANSACTIONS,
    Schema,
    plain,
    spellings,
)
from int2ba.ingest.quoting import is_header, quoted
from int2ba.settings import Column

Places = list[list[int]]  # positions in the header, by rank. Two of one rank are rivals.

# A wrong pick among these changes who bought what. The rest only add detail.
DECISIVE: tuple[Column, ...] = ("user_id", "item_id", "purchased_at", "quantity", "available")
# Any one of these tells orders apart, so rivals need no choice.
ANY_WILL_DO: tuple[Column, ...] = ("order_id", "store")


@dataclass(frozen=True)
class Header:
    """A table's column names, with the user's own mapping."""

    names: Sequence[str]
    schema: Schema
    chosen: Mapping[Column, str]

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.names) if self.schema is TRANSACTIONS else UNKNOWN

    @cached_property
    def _spellings(self) -> list[frozenset[str]]:
        return list(map(spellings, self.names))

    def find(self, name: str) -> list[int]:
        """Where a name stands as it is written, or else in any case and spacing."""
        exactly = [n for n, cell in enumerate(self.names) if name and cell == name]
        alike = [n for n, cell in enumerate(self.names) if plain(cell) == plain(name) != ""]
        return exactly or alike or self.spelt({plain(name)} - {""})

    def spelt(self, names: set[str]) -> list[int]:
        return [n for n, own in enumerate(self._spellings) if not names.isdisjoint(own)]

    def is_settled(self, column: Column) -> bool:
        """Whether the user or a known layout says which it is, rather than its name alone."""
        return column in self.chosen or any(
            map(self.find, listed(self.layout.columns.get(column, "")))
        )

    def places(self, column: Column) -> Places:
        if column in self.chosen:
            ranks = [self.find(self.chosen[column])]
        elif self.is_settled(column) or self.layout.columns.get(column) == "":
            ranks = [self.find(name)[:1] for name in listed(self.layout.columns[column])]
        else:
            ranks = [self.spelt(names) for names in self.schema.names[column]]
            if column == "quantity" and not any(ranks):
                ranks = [[n for n in self.quantities() if not self._counts_something_else(n)]]
        seen: set[int] = set()
        distinct = []
        for rank in ranks:
            distinct.append([n for n in rank if n not in seen])
            seen.update(rank)
        return [rank for rank in distinct if rank]

    def every(self, column: Column) -> list[int]:
        return [n for rank in self.places(column) for n in rank]

    def is_one_of(self, place: int, names: set[str]) -> bool:
        return not names.isdisjoint(self._spellings[place])

    def is_email(self, place: int) -> bool:
        return "email" in plain(self.names[place])

    def is_in_utc(self, place: int) -> bool:
        """Whether the times in a column are, although they do not say so themselves."""
        return self.layout.in_utc or plain(self.names[place]).endswith(("utc", "gmt"))

    def quantities(self) -> list[int]:
        return [n for n, cell in enumerate(self.names) if LOOKS_LIKE_QUANTITY.search(plain(cell))]

    def _counts_something_else(self, place: int) -> bool:
        return bool(COUNTS_SOMETHING_ELSE.search(plain(self.names[place])))

    def lacks(self) -> list[Column]:
        return [column for column in self.schema.required if not self.places(column)]

    def resemblance(self) -> int:
        """How many of our columns it has."""
        return sum(bool(self.places(column)) for column in self.schema.names)

    def by_name(self, file: str, column: Column) -> int | None:
        """The best place as far as names tell, or a question where they tie and it matters."""
        best = next(iter(self.places(column)), [])
        best = [n for n in best if self.names[n] == column] or best
        if len(best) > 1 and (column in DECISIVE or column in self.chosen):
            raise self.which(file, column, best)
        return best[0] if len(best) == 1 or (best and column in ANY_WILL_DO) else None

    def which(self, file: str, column: Column, rivals: Sequence[int], why: str = "") -> DataError:
        either = " or ".join(f'"{self.names[n]}"' for n in rivals)
        return DataError(
            f"{file}: {column} could be the column {either}{why}. {self.setting(column)}"
        )

    def setting(self, column: Column) -> str:
        if not self.schema.setting:
            return f"Name the right column {column}."
        return f"Set {self.schema.setting}.{column} in int2ba.toml to the right column's name."

    def require(self, file: str) -> None:
        """Refuses a header that lacks a column which is required, or which the user named."""
        for column in (*self.schema.required, *filter(self.chosen.get, self.chosen)):
            if self.places(column):
                continue
            wanted = f' "{self.chosen[column]}"' if self.chosen.get(column) else ""
            raise DataError(f"{file}: no column{wanted} for {column}{self._advice(column)}")

    def _advice(self, column: Column) -> str:
        if not is_header(self.names, self.resemblance()):
            if self.names[0].startswith(("{", "[")):
                return ". It looks like JSON: give the file a name that ends in .jsonl or .json."
            return (
                ", and no row looks like a header. Add a first row that names the columns, such "
                "as user_id,item_id,purchased_at."
            )
        among = f" among {quoted(self.names)}."
        if self.layout.remedy and column not in self.chosen:
            return f"{among} It is laid out as {self.layout.name}. {self.layout.remedy}"
        in_two_files = self.schema is TRANSACTIONS and self.places("order_id")
        return f"{among} {self.setting(column)}" + (
            " If orders and their lines are in two files, name the lines in source.transactions "
            "and the orders in source.orders."
            if in_two_files
            else ""
        )
