"""Groups the settled lines into a history's baskets, a shard of customers at a time."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import offsets
from int2ba.compute.blocks import Spread, in_threads, shards
from int2ba.data.baskets import Baskets
from int2ba.data.catalogue import Catalogue
from int2ba.data.days import day_date
from int2ba.data.purchases import Purchases, grouped
from int2ba.data.vocabulary import Vocabulary
from int2ba.database import Connection, sql_text, step
from int2ba.errors import DataError
from int2ba.ingest.kept import store

MAX_BASKET_ITEMS = 250_000


def customers_in(db: Connection) -> Vocabulary:
    return Vocabulary(ids_in(db, "customer_numbers"))


def catalogue_in(db: Connection) -> Catalogue:
    return Catalogue.of(Vocabulary(ids_in(db, "item_numbers")), db.table("items").to_arrow_table())


def ids_in(db: Connection, table: str) -> pa.Array:
    """Its first column."""
    return (
        db.table(table).project("#1").to_arrow_table()[0].cast(pa.large_string()).combine_chunks()
    )


class Grouper:
    """Several threads may use it at once."""

    def __init__(self, db: Connection) -> None:
        self._db, self._later = db, store.ledger_of(db).sorted_customers

    def shards(self) -> list[slice]:
        lines = self._db.table("customer_numbers").project("lines").to_arrow_table()[0]
        return shards(offsets(np.array(lines))) if len(lines) else []

    def purchases(self, shard: slice) -> Purchases:
        """Its customers are numbered from zero."""
        asked = {"first": shard.start, "end": shard.stop, "later": self._later}
        with self._db.cursor() as db:
            asked |= step(db, "read/shard_range", **asked)[0]
            lines = db.execute(sql_text("read/shard"), asked).fetchnumpy()
        return grouped(*lines.values())

    def __call__(self, shard: slice) -> Baskets:
        baskets = Baskets.from_lines(shard.stop - shard.start, *self.purchases(shard))
        sizes = np.diff(baskets.line_start)
        if sizes.max() > MAX_BASKET_ITEMS:
            raise DataError(
                f"One customer has {sizes.max():,} different items on "
                f"{day_date(baskets.day[sizes.argmax()])}; the limit is {MAX_BASKET_ITEMS:,}. Is "
                "the right column taken for the customer?"
            )
        return baskets


def group_baskets(db: Connection, folder: Path, spread: Spread | None = None) -> None:
    grouper = Grouper(db)
    Baskets.joined((spread or partial(in_threads, grouper))(grouper.shards()), folder)


def table_purchases(db: Connection) -> None:
    """Makes the view `purchases`, which only a user's own suite and `check` need."""
    grouper = Grouper(db)
    step(db, "extract/purchases")
    for shard in grouper.shards():
        db.register("grouped", pa.table(grouper.purchases(shard)._asdict()))
        step(db, "extract/add_purchases", first=shard.start)
