"""The examples in the docs run, and the docs name what exists."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from pydantic import BaseModel

from benchmarks.servers import Endpoint, running
from int2ba.cli import app
from int2ba.settings.loading import load_settings
from int2ba.shipped import SHIPPED
from tests.commands import cli
from tests.shops import query

PAGES = [SHIPPED / "README.md", *sorted((SHIPPED / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (SHIPPED / page).read_text("utf-8"), re.DOTALL)


def test_the_recipes_find_what_they_promise(first_night):
    basket, due, audience, lapsing = (
        query(first_night, sql) for sql in examples("docs/recipes.md", "sql")
    )
    assert [(len(basket),)] == query(
        first_night, "select basket_size from customers where user_id = 'c1'"
    )
    assert due and audience and not {row[0] for row in due} & {row[0] for row in audience}
    assert lapsing and all(len(row[-1]) == 3 for row in lapsing)


@pytest.mark.slow
def test_the_commands(shop):
    shop.frame.to_csv("orders.csv", index=False)
    pages = [
        "README.md",
        *(f"docs/{name}.md" for name in ("input", "results", "models", "operations")),
    ]
    lines = [line for page in pages for text in examples(page, "sh") for line in text.splitlines()]
    words = [shlex.split(re.sub("CUSTOMER|USER", "c1", line), comments=True) for line in lines]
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
