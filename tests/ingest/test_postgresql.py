"""A .sql source over a real PostgreSQL, with its address in a variable or an Airflow connection."""

import json
import os
import re
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from int2ba.errors import DataError, UsageError
from tests.ingest.shop_databases import extension
from tests.shops import query

pytestmark = pytest.mark.server


@pytest.mark.usefixtures("first_night")  # which compiles what a night needs, once for all workers
def test_a_night_keeps_the_secret_in_a_variable(postgres, command, monkeypatch, caplog, tmp_path):
    Path("orders.sql").write_text(
        f"{extension('postgres')} attach '${{SHOP}}' as pg (type postgres, read_only);from pg.lines"
    )
    run = ("run", "--transactions", "orders.sql")
    with pytest.raises(UsageError, match="variable SHOP"):
        command(*run)
    monkeypatch.setenv("SHOP", f"postgres://{postgres}")
    with caplog.at_level("INFO", "int2ba"):
        said = command(*run)
    for old, new, cause in (
        ("word", "wrong", "password authentication failed"),
        ("/postgres", "/gone", "does not exist"),
    ):
        monkeypatch.setenv("SHOP", f"postgres://{postgres.replace(old, new)}")
        with pytest.raises(DataError, match=cause) as refusal:
            command(*run)
        said += str(refusal.value)
    assert query(tmp_path / "int2ba-home", "select user_id from customers") == [("007",), ("501",)]
    command("report")
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"pa55" not in stored and "pa55" not in said + caplog.text


# Airflow is slow to import, and would keep its settings and logging for every later test.
READER = """
import logging, os, sys
from int2ba.errors import Int2BaError
from tests.exports import purchases

logging.getLogger("int2ba").addHandler(logging.StreamHandler(sys.stdout))
logging.getLogger("int2ba").setLevel(logging.INFO)
for line in sys.stdin:
    os.environ.pop("AIRFLOW_CONN_SHOP", None)
    os.environ.update({"AIRFLOW_CONN_SHOP": line.strip()} if line.strip() else {})
    try:
        print(purchases("orders.sql"))
    except Int2BaError as error:
        print(type(error).__name__, error)
    print("(end)")
"""


@pytest.fixture(scope="module")
def through_airflow(tmp_path_factory, pytestconfig):
    """All that is said on reading through a connection. The item is the server's name for us."""
    folder = tmp_path_factory.mktemp("connection")
    (folder / "orders.sql").write_text(
        f"{extension('postgres')} attach '${{conn:shop}}' as pg (type postgres, read_only);"
        "from postgres_query('pg', $$select customer, day, "
        "'as ' || current_setting('application_name') as sku from lines$$)"
    )
    env = {name: value for name, value in os.environ.items() if not name.startswith("INT2BA_")}
    env |= {"AIRFLOW_HOME": str(folder / "airflow"), "PYTHONPATH": str(pytestconfig.rootpath)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    program = [sys.executable, "-u", "-c", READER]
    with subprocess.Popen(program, cwd=folder, env=env, text=True, **pipes) as reader:

        def read(connection):
            print(connection, file=reader.stdin, flush=True)
            return "".join(takewhile(lambda line: line != "(end)\n", reader.stdout))

        yield read


def test_a_connection_keeps_its_secret(postgres, through_airflow):
    for connection, outcome in (
        ("", "UsageError .*AIRFLOW_CONN_SHOP"),
        (f"postgres://{postgres}", "'007', '2026-03-14'"),
        (f"postgres://{postgres.replace('word', 'wrong')}", "password authentication failed"),
        (f"postgres://{postgres.replace('/postgres', '/gone')}", "does not exist"),
    ):
        said = through_airflow(connection)
        assert re.search(outcome, said) and "pa55" not in said, said


def with_extras(address, **extras):
    uri = urlsplit(f"//{address}")
    fields = {"conn_type": "postgres", "host": uri.hostname, "port": uri.port, "schema": "postgres"}
    fields |= {"login": uri.username, "password": unquote(uri.password)}
    return json.dumps(fields | {"extra": extras})


@pytest.mark.parametrize(
    "extras",
    [
        {"cursor": "dictcursor"},
        {"iam": False, "connect_timeout": 10, "keepalives": True, "sslcert": None},
    ],
)
def test_the_driver_gets_its_own_extras_and_none_of_airflows(postgres, through_airflow, extras):
    said = through_airflow(with_extras(postgres, application_name="a shop & more", **extras))
    assert "'as a shop & more'" in said and f"no such setting: {next(iter(extras))}" in said, said


@pytest.mark.parametrize(
    ("extras", "cause"),
    [
        ({"sslmode": "require"}, "SSL was required"),
        ({"sqlalchemy_query": {"sslmode": "require"}}, "SSL was required"),
        ({"ssl_mode": "require"}, "ssl_mode"),
    ],
)
def test_an_extra_that_guards_the_connection_is_never_dropped(
    postgres, through_airflow, extras, cause
):
    secrets = {"sslpassword": "hunter 2", "aws_conn_id": "hunter3"}
    said = through_airflow(with_extras(postgres, iam=False, **secrets, **extras))
    assert re.search(f"orders.sql failed.*{cause}", said), said
    assert "hunter" not in said and "pa55" not in said
