"""Runs the recipes of `docs/recipes.md` on a real night, and checks their figures 28 days later.

python -m benchmarks.recipes FOLDER@DAY...
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

import int2ba
from benchmarks.tables import print_table
from int2ba.database import connect, literal
from int2ba.scratch import scratch_folder
from int2ba.shipped import SHIPPED

NAMES = ("basket", "reminded", "regulars", "risk", "lapsing", "best")
LATER = """
create table later as
select user_id, item_id, purchased_at::date - $day::date as day, amount
from (from read_parquet($file) union all by name select null::double as amount)
where quantity > 0 and day between 0 and 27;
"""
VIEWS = """
create view week as
select user_id, item_id, count(*) as lines from later where day < 7 group by all;
create view spent as select user_id, sum(greatest(amount, 0)) as spent from later group by all;
"""
# Each gives what the recipe said, and then what happened.
CHECKS = {
    "Baskets of the day's visitors: items bought": """
        select sum(probability), count(later.day) from next_baskets
        semi join (from later where day = 0) using (user_id)
        left join (select distinct user_id, item_id, day from later where day = 0) later
        using (user_id, item_id)
        where in_basket""",
    "Reminders: share bought": """
        select avg(probability), count(lines) / count(*)
        from reminded left join week using (user_id, item_id)""",
    "Regulars: purchases": """
        select (select sum(buyers) from regulars), count(*)
        from due join week using (user_id, item_id)""",
    "Audiences of 100 for 20 items: buyers": """
        select sum(probability), count(lines)
        from audience left join week using (user_id, item_id)""",
    "Lapsing: value at risk": """
        select any_value(at_risk), any_value(used_to_spend) - sum(spent)
        from risk, (from customers join spent using (user_id) where lapsing)""",
    "The best tenth: spend": """
        select sum(expected_spend_28_days), sum(spent) from best left join spent using (user_id)""",
}


def rows(folder: Path, day: str) -> Iterator[list[object]]:
    recipes = re.findall(r"```sql\n(.*?)```", (SHIPPED / "docs/recipes.md").read_text(), re.DOTALL)
    files = folder / "transactions.parquet", folder / "items.parquet"
    with scratch_folder() as scratch, connect() as db:
        results = int2ba.run(*files, home=scratch / "home", as_of=day)
        db.execute(
            f"attach {literal(results.path)} (read_only); set search_path = 'memory,results'"
        )
        db.execute(LATER, {"day": day, "file": str(files[0])}).execute(VIEWS)
        for name, recipe in zip(NAMES, recipes, strict=False):
            db.execute(f"create view {name} as {recipe}")
        items = db.sql(
            "select item_id from regulars order by buyers desc, item_id limit 200"
        ).fetchall()
        found = int2ba.load(scratch / "home").audience([i for (i,) in items[::10]], only="new")
        db.register("audience", found)
        for title, check in CHECKS.items():
            yield [folder.name, title, *(float(x or 0) for x in db.sql(check).fetchall()[0])]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="+")
    shops = (shop.partition("@") for shop in parser.parse_args().shops)
    print_table(
        ["Shop", "Recipe", "Said", "Happened"], (r for f, _, d in shops for r in rows(Path(f), d))
    )
