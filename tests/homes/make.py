"""Stores a small home as this checkout makes it, for later releases to open.

    python -m tests.homes.make

Run it once for each new format, and never again for an old one.
"""

import json
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import int2ba
from int2ba.operations.forget import forget
from int2ba.settings import Settings
from int2ba.store.records import FORMAT
from tests.shops import day, usual_shop

NIGHTS = {84: "anam", 86: "int2ba-paper", 88: None, 91: None}
REQUESTS = [
    {"user_id": "c1"},
    {"user_id": "c2", "cart": ["i1", "i10"]},
    {"user_id": "c3", "k": 25},
    {"user_id": "a stranger"},
]


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def make(folder):
    home, exclusions = folder / "home", folder / "exclusions.csv"
    exclusions.write_text("user_id,item_id\nc3,i0\n")
    frames = [table.to_pandas() for table in usual_shop()]
    # The source is kept too, since a later generator may make a different shop.
    for name, frame in zip(("transactions", "items"), frames, strict=True):
        frame.to_parquet(folder / f"{name}.parquet")
    rules = {"exclusions": exclusions, "blocked_items": ["i5"]}
    for number, model in NIGHTS.items():
        int2ba.run(*frames, as_of=day(number), home=home, model=model, rules=rules, device="cpu")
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
