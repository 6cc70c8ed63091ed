"""The examples in the docs run, and the docs name what exists."""

import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from pydantic import BaseModel
from typer.main import get_command

from benchmarks.servers import Endpoint, running
from int2ba.cli import app
from int2ba.database import connect
from int2ba.settings.loading import load_settings
from int2ba.shipped import SHIPPED
from tests.commands import cli
from tests.ingest.shop_databases import extension
from tests.shops import query

PAGES = [SHIPPED / "README.md", *sorted((SHIPPED / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (SHIPPED / page).read_text("utf-8"), re.DOTALL)


def test_the_recipes_find_what_they_promise(campaign_night):
    def one(sql):
        return query(campaign_night, sql)[0][0]

    basket, reminded, regulars, [risk], lapsing, best = (
        query(campaign_night, sql) for sql in examples("docs/recipes.md", "sql")[:-1]
    )
    assert len(basket) == one("select basket_size from customers where user_id = 'c1'")
    aside = set(one("select list(user_id) from customers where in_control"))
    for rows in (reminded, lapsing):
        assert len(users := {row[0] for row in rows}) == len(rows) > 0 and not users & aside
    assert sum(row[2] for row in regulars) == pytest.approx(one("select sum(probability) from due"))
    assert risk[0] > len(lapsing) and risk[3] > 0 and all(len(row[-1]) == 3 for row in lapsing)
    assert best[0][2] == one("select max(expected_spend_28_days) from customers")


@pytest.mark.server
def test_the_results_load_into_postgresql_night_after_night(home, postgres, monkeypatch):
    Path("int2ba-home").symlink_to(home)
    address = urlsplit(f"//{postgres}")
    parts = (
        address.hostname,
        address.port,
        address.path[1:],
        address.username,
        unquote(address.password),
    )
    for name, value in zip(("HOST", "PORT", "DATABASE", "USER", "PASSWORD"), parts, strict=True):
        monkeypatch.setenv(f"PG{name}", str(value))
    for _ in range(2):
        with connect() as db:
            db.execute(extension("postgres") + examples("docs/recipes.md", "sql")[-1])
            for table in ("next_baskets", "due", "customers"):
                ours, theirs = (
                    db.sql(f"from {place}.{table} order by all").fetchall()
                    for place in ("results", "shop.int2ba")
                )
                assert ours == theirs != []


@pytest.mark.slow
def test_the_commands(shop):
    shop.frame.to_csv("orders.csv", index=False)
    pages = [
        "README.md",
        *(
            f"docs/{name}.md"
            for name in (
                "input",
                "results",
                "campaigns",
                "recipes",
                "models",
                "serving",
                "operations",
            )
        ),
    ]
    lines = [line for page in pages for text in examples(page, "sh") for line in text.splitlines()]
    words = [
        shlex.split(re.sub("CUSTOMER|USER", "c1", line.replace("ITEM", "i1")), comments=True)
        for line in lines
    ]
    commands = dict.fromkeys(tuple(line[1:]) for line in words if line[0] == "int2ba")
    for command in commands:
        serves = command[0] in ("airflow", "serve")  # tests/servers starts those
        assert not app([*command, *["--help"] * serves], standalone_mode=False), command
    assert {"plans.parquet", "mailing.csv"} < {path.name for path in Path().iterdir()}
    assert query(Path("int2ba-home"), "from customers where user_id = 'c1'") == []


@pytest.mark.slow
def test_the_python_example(shop):
    for file in shop.files.values():
        shutil.copy(file, ".")
    exec(*examples("docs/results.md", "python"), names := {})
    assert len(names["rest"]) == 5 and set(names["comparison"].model) >= {"trend", "popular"}


@pytest.mark.server
def test_the_client_outlives_a_renewed_key(home):
    Path("int2ba-home").symlink_to(home)
    with running(Endpoint(home)) as endpoint:
        [code] = examples("docs/serving.md", "python")
        exec(code.replace(":8080", f":{endpoint.port}"), names := {})
        assert cli("renew-key").returncode == 0
        assert endpoint.post({"user_id": "c1"}).status_code == 400
        assert names["plan"](user_id="c1", k=5, cart=["i1"]) == names["answer"]


@pytest.mark.parametrize(
    "text",
    [text for page in PAGES for text in examples(page, "toml")],
    ids=lambda text: text.split()[0],
)
def test_the_settings_examples_load(text):
    usual = load_settings()
    Path("int2ba.toml").write_text(text)
    assert load_settings() != usual


def test_every_setting_and_result_column_is_described(first_night):
    described = (SHIPPED / "docs/settings.md").read_text()
    for name, value in load_settings():
        keys = [key for key, _ in value] if isinstance(value, BaseModel) else [name]
        assert all(f"{key}`" in described for key in keys), name
    described = (SHIPPED / "docs/results.md").read_text()
    columns = query(first_night, "select column_name from duckdb_columns() where not internal")
    assert [name for (name,) in columns if f"`{name}`" not in described] == []


def test_every_command_and_page_is_listed():
    described = (SHIPPED / "docs/commands.md").read_text()
    assert [name for name in get_command(app).commands if f"`{name}`" not in described] == []
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
