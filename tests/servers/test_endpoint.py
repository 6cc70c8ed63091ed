"""Requests to a real TorchServe."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

import int2ba
from benchmarks.servers import Endpoint, running
from tests.commands import cli
from tests.shops import frame, query

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def endpoint(first_night, tmp_path_factory):
    home = shutil.copytree(first_night, tmp_path_factory.mktemp("served") / "home", symlinks=True)
    # A batch of three, and time for it to fill.
    batching = {"INT2BA_SERVING__BATCH_SIZE": "3", "INT2BA_SERVING__BATCH_DELAY_MS": "40"}
    with running(Endpoint(home, **batching)) as server:
        yield server


def test_the_answer_equals_the_table_for_200_customers(endpoint):
    expected = query(
        endpoint.home,
        """select {user_id: user_id, as_of: as_of::text, model_version: model_version,
                   source: source, in_control: false, refreshed_at: null, items: list({
                       rank: rank, item_id: item_id, item_name: item_name, probability: probability,
                       in_basket: in_basket, intention: intention, reason: reason} order by rank)}
           from next_baskets group by user_id, as_of, model_version, source order by 1 limit 200""",
    )
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda row: endpoint.post({"user_id": row[0]["user_id"]}), expected)
    assert len(expected) == 200
    assert [(reply.json(),) for reply in replies] == expected


def test_cart_history_and_exclude_work_as_in_python(endpoint):
    asked = {"k": 7, "cart": ["i1"], "exclude": ["i2", "no such item"]}
    history = [{"date": "2025-04-01", "items": ["i7", "i9"]}]
    items = endpoint.post({"user_id": "c1", "history": history, **asked}).json()["items"]
    plans = int2ba.load(endpoint.home).plan("c1", history=frame(("c1", 90, "i7 i9")), **asked)
    assert [item["item_id"] for item in items] == plans.item_id.tolist()
    assert len(items) == 7 and not {"i1", "i2"} & set(plans.item_id)


def test_a_guests_cart_works_as_in_python(endpoint):
    reply = endpoint.post({"cart": ["i11"]}).json()
    plans = int2ba.load(endpoint.home).plan(cart=["i11"])
    assert (reply["user_id"], reply["source"]) == (None, "model")
    assert [item["item_id"] for item in reply["items"]] == plans.item_id.tolist()
    assert endpoint.post({}).json()["source"] == "trend"


def test_an_unknown_customer_gets_a_labelled_fallback(endpoint):
    reply = endpoint.post({"user_id": 'né "x"\r\nSet-Cookie: a'})
    assert (reply.json()["source"], len(reply.json()["items"])) == ("trend", 20)
    assert (
        reply.json()["user_id"] == 'né "x"\r\nSet-Cookie: a' and "Set-Cookie" not in reply.headers
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "Invalid JSON"),
        (b"\xff\xfe", "Invalid JSON"),
        (b"[" * 100_000, "Invalid JSON"),
        (b"", "no JSON"),
        ([], "should be an object"),
        ({"user_id": ""}, "user_id: String should have at least 1"),
        ({"user_id": 1.5}, "user_id"),
        ({"user_id": "c2", "k": 101}, "k: Input should be less than or equal to 100"),
        ({"user_id": "c2", "carts": []}, "carts: unknown key"),
        ({"user_id": "c2", "cart": ["i1"] * 2001}, "cart: List should have at most 2000"),
        ({"user_id": "c2", "include": ["i1"] * 10_001}, "include: List should have at most 10000"),
        ({"user_id": "c2", "list": "mail"}, 'no list "mail"'),
        ({"user_id": "c2", "history": [{"date": "1/2/25", "items": []}]}, "history.0.date"),
        ({"user_id": "c2", "history": [{"date": "2052-01-01", "items": []}]}, "2052-01-01 is not"),
        (
            {"user_id": "c2", "history": [{"date": "2025-01-01", "items": []}] * 1001},
            "at most 1000",
        ),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_bad_request_gets_its_own_400_beside_good_ones(endpoint, body, cause):
    with ThreadPoolExecutor(3) as pool:
        first, bad, last = pool.map(endpoint.post, [{"user_id": "c1"}, body, {"user_id": "c3"}])
    assert [reply.status_code for reply in (first, bad, last)] == [200, 400, 200]
    assert (first.json()["user_id"], last.json()["user_id"]) == ("c1", "c3")
    assert cause in bad.json()["message"]


def test_a_body_past_the_limit_is_refused(endpoint):
    assert endpoint.post({"user_id": "c" * 1_000_001}).status_code == 413


def test_it_listens_on_loopback_needs_a_key_and_logs_little(endpoint):
    assert endpoint.listening_on() == {"127.0.0.1"}
    assert endpoint.post({"user_id": "c1"}, key="wrong").status_code == 400
    management = f"http://127.0.0.1:{endpoint.port + 1}/models"
    assert not requests.get(management, headers={"Authorization": f"Bearer {endpoint.key}"}).ok
    logs = "".join(path.read_text() for path in endpoint.home.glob("serving/*.log"))
    assert len(logs) < 20_000 and endpoint.key not in logs


def test_ping_needs_a_real_answer(endpoint, home):
    assert "answers for 2025-04-01" in cli("ping", "--home", endpoint.home).stdout
    assert cli("ping", "--home", home).returncode == 1


def test_a_second_server_for_the_home_is_refused(endpoint):
    assert "already running" in cli("serve", "--home", endpoint.home).stderr


def test_a_port_in_use_is_named(endpoint, home):
    refused = cli("serve", "--home", home, "--port", endpoint.port)
    assert refused.returncode == 1 and f"127.0.0.1:{endpoint.port}" in refused.stderr


def test_missing_java_is_named(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    refused = cli("serve", "--home", home)
    assert refused.returncode == 1 and "needs Java" in refused.stderr
