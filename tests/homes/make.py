"""Stores a small home as this checkout makes it, for later releases to open.

    python -m tests.homes.make

Run it once for each new format, and never again for an old one.
"""

import json
import tarfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import int2ba
from int2ba.operations.forget import forget
from int2ba.settings import Settings
from int2ba.store.records import FORMAT
from tests.shops import CAMPAIGN, day, usual_shop

NIGHTS = {84: "anam", 86: "int2ba-paper", 88: None, 91: None}
REQUESTS = [
    {"user_id": "c1"},
    {"user_id": "c2", "cart": ["i1", "i10"]},
    {"user_id": "c3", "k": 25},
    {"user_id": "a stranger"},
    {"cart": ["i2"]},
    {"user_id": "c4", "list": "mail"},
    {"user_id": "c4", "list": "reminder"},
]


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def make(folder):
    home, exclusions = folder / "home", folder / "exclusions.csv"
    exclusions.write_text("user_id,item_id\nc3,i0\n")
    orders, items = (table.to_pandas() for table in usual_shop())
    # The source is kept too, since a later generator may make a different shop.
    files = folder / "transactions.parquet", folder / "items.parquet"
    orders.to_parquet(files[0])
    items.to_parquet(files[1])
    rules = {"exclusions": exclusions, "blocked_items": ["i5"]}
    settings = {"home": home, "rules": rules, "device": "cpu", **CAMPAIGN}
    with suppress(int2ba.DataError):  # for the record of a failed run
        int2ba.run(orders[:0], as_of=day(min(NIGHTS)), **settings)
    for number, model in NIGHTS.items():
        int2ba.run(*files, as_of=day(number), model=model, **settings)
    int2ba.refresh(files[0], items.assign(available=items.item_id != "i3"), home=home)
    forget(Settings(home=home), "c7")
    planner = int2ba.load(home)
    answers = [
        {
            "request": asked,
            "rows": planner.plan(**asked)[["item_id", "probability"]].values.tolist(),
        }
        for asked in REQUESTS
    ]
    (folder / "answers.json").write_text(json.dumps(answers))
    with tarfile.open(Path(__file__).with_name(f"format-{FORMAT}.tar.xz"), "x:xz") as archive:
        archive.add(folder, ".", filter=anonymous)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        make(Path(scratch))
