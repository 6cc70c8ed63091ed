"""Any table or list, with the shop's contacts, and as mail tools import it."""

import csv
from pathlib import Path

import pandas as pd
import pytest

import int2ba
from int2ba.errors import DataError, UsageError
from int2ba.operations.export import mail_tools
from tests.commands import cli
from tests.shops import frame, query


def read(file):
    with Path(file).open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


@pytest.fixture
def people():
    ids = [f"c{n}" for n in range(400)]
    rows = pd.DataFrame({"Customer ID": ids, "E-mail": [f"{c}@Shop.example" for c in ids]})
    rows.assign(**{"First name": "Zoë"}).to_csv("people.csv", index=False)
    return "people.csv"


def reached(home):
    return [user for (user,) in query(home, "select user_id from customers where not in_control")]


def test_every_table_can_be_exported_whole(campaign_night):
    for (table,) in query(campaign_night, "show tables"):
        [(rows,)] = query(campaign_night, f"select count(*) from {table}")
        for kind, reader in (("csv", pd.read_csv), ("parquet", pd.read_parquet)):
            int2ba.export(f"{table}.{kind}", campaign_night, table=table, with_control=True)
            assert len(reader(f"{table}.{kind}")) == rows


@pytest.mark.parametrize(
    "asked",
    [{}, {"list": "mail"}, {"wide": True}, {"table": "customers", "contacts": "people.csv"}],
)
def test_a_campaigns_export_leaves_the_control_group_out(campaign_night, people, asked):
    int2ba.export("out.parquet", campaign_night, **asked)
    assert pd.read_parquet("out.parquet").user_id.unique().tolist() == reached(campaign_night)


def test_contacts_are_joined_and_kept_nowhere(campaign, people):
    before = {path: path.stat().st_mtime_ns for path in campaign.rglob("*")}
    options = ("--list", "reminder", "--contacts", people, "--columns", "first name, e-mail")
    assert cli("export", "out.parquet", "--home", campaign, *options).returncode == 0
    rows = pd.read_parquet("out.parquet")
    assert [*rows.columns[-2:]] == ["First name", "E-mail"] and len(rows)
    assert (rows["E-mail"] == rows.user_id + "@Shop.example").all()
    assert before == {path: path.stat().st_mtime_ns for path in campaign.rglob("*")}


@pytest.mark.parametrize(
    ("tool", "key", "date", "blank"),
    [
        ("klaviyo", "Email", "2025-04-01 12:00:00", "none"),
        ("braze", "external_id", "2025-04-01", "none"),
        ("mailchimp", "Email Address", "2025-04-01", ""),
    ],
)
def test_each_tool_gets_one_row_a_customer_in_its_own_form(
    campaign_night, people, tool, key, date, blank
):
    options = ("--table", "due", "--for", tool, "--contacts", people)
    assert cli("export", "out.csv", "--home", campaign_night, *options).returncode == 0
    rows = read("out.csv")
    due = query(
        campaign_night,
        """select user_id, list(item_id order by rank) from due join customers using (user_id)
           where not in_control group by 1 order by 1""",
    )
    assert [*rows[0]][:3] == [key, "int2ba_due_as_of", "int2ba_due_item_id_1"]
    for row, (user, items) in zip(rows, due, strict=True):
        assert row[key] == (user if tool == "braze" else f"{user}@shop.example")
        assert [row[f"int2ba_due_item_id_{n}"] for n in range(1, 6)] == (items + [blank] * 5)[:5]
    assert {row["int2ba_due_as_of"] for row in rows} == {date}


def test_a_file_past_the_tools_limit_is_split_and_old_parts_go(campaign_night, monkeypatch):
    monkeypatch.setattr(mail_tools, "ROWS_AT_ONCE", 10)
    with monkeypatch.context() as small:
        small.setitem(mail_tools.TOOLS, "braze", mail_tools.TOOLS["braze"]._replace(megabytes=0.03))
        parts = int2ba.export("out.csv", campaign_night, tool="braze")
    assert len(parts) > 2 and all(part.stat().st_size <= 30_000 for part in parts)
    rows = [row for part in parts for row in read(part)]
    int2ba.export("out.csv", campaign_night, tool="braze", overwrite=True)
    assert read("out.csv") == rows and [*Path().glob("out*")] == [Path("out.csv")]


def test_another_systems_numbers_are_not_taken_for_the_shops(tmp_path):
    home = int2ba.run(
        frame(*((user, 0, "a") for user in "123")), home=tmp_path / "home"
    ).path.parent
    crm = pd.DataFrame(
        {"id": [1, 2, 3], "Customer": [3, 8, 9], "email": ["x@a.b", "y@a.b", "z@a.b"]}
    )
    int2ba.export("out.csv", home, tool="klaviyo", contacts=crm, columns=["Customer"])
    assert [(row["Email"], row["Customer"]) for row in read("out.csv")] == [("x@a.b", "3")]
    with pytest.raises(DataError, match="could be"):
        int2ba.export("new.csv", home, contacts=crm.rename(columns={"id": "Client"}))


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    home = tmp_path_factory.mktemp("odd") / "home"
    users = ["+4470", "007", "=cmd", "twin1", "twin2", "doubled"]
    names = pd.DataFrame({"item_id": ["a", "b"], "name": ['=1+1, "x"\ny', "é" * 300]})
    int2ba.run(frame(*((user, 0, "a b") for user in users)), names, home=home)
    return home


ODD = """user_id;Phone;=Note;Email
+4470;+44 (70) 123-456;@SUM(1);a@x.example
007;12345;;not an address
=cmd;;;=b@x.example
twin1;;;same@x.example
twin2;;;SAME@x.example
doubled;;;c@x.example
doubled;;;d@x.example
"""


def test_text_stays_text_and_keys_stay_exact(odd):
    Path("people.csv").write_text(ODD)
    int2ba.export("braze.csv", odd, tool="braze")
    assert [row["external_id"] for row in read("braze.csv")] == [
        "+4470",
        "007",
        "doubled",
        "twin1",
        "twin2",
    ]
    int2ba.export("chimp.csv", odd, tool="mailchimp", contacts="people.csv", columns=["=Note"])
    [row] = read("chimp.csv")  # the rest have no sound address of their own
    assert (row["Email Address"], row["Note"]) == ("a@x.example", "'@SUM(1)")
    formula, long = (row[f"int2ba_next_baskets_item_name_{n}"] for n in (1, 2))
    assert formula == '\'=1+1, "x" y' and 100 < len(long.encode()) <= 255
    phones = pd.read_csv("people.csv", sep=";", dtype=str).drop(columns="Email")
    int2ba.export("sms.csv", odd, tool="klaviyo", contacts=phones.assign(Name=None), columns="name")
    assert [(row["Phone Number"], row["Name"]) for row in read("sms.csv")] == [("+4470123456", "")]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"table": "plans"}, 'no table "plans"'),
        ({"table": "due; drop table due"}, "no table"),
        ({"list": "web"}, "has mail, reminder"),
        ({"table": "items", "wide": True}, "--wide does not fit"),
        ({"table": "lists", "tool": "braze"}, "name one list"),
        ({"tool": "mailchimp"}, "--contacts"),
        ({"tool": "mailchimp", "contacts": "people.csv", "top": 20}, "takes 30"),
        ({"contacts": "people.csv", "columns": ["age"]}, 'no column "age"'),
        (
            {"contacts": pd.DataFrame({"user_id": ["x"], "email": ["a@b.example"]})},
            "is a customer's",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_exported_is_named_and_leaves_no_file(campaign_night, people, asked, cause):
    with pytest.raises((UsageError, DataError), match=cause):
        int2ba.export("out.csv", campaign_night, **asked)
    assert [path.name for path in Path().iterdir()] == [people]
