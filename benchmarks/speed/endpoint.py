"""The endpoint beside an empty handler, in one TorchServe, with the clients on the same cores."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.servers import Endpoint, running
from benchmarks.speed.reading import requests_with_carts
from benchmarks.speed.shop import Shop
from benchmarks.speed.timing import Figures, Row, medians, times
from int2ba.endpoint.client import MODEL, TorchServe
from int2ba.endpoint.deployment import archive
from int2ba.settings import Serving
from int2ba.store.home import Home

EMPTY = Path(__file__).with_name("empty_handler.py")
PEERS = {
    "empty": ("Empty handler", Serving()),
    "unbatched": ("Empty handler, batching off", Serving(batch_size=1)),
}
REQUESTS, WARM_UP = 1600, 8000  # the latter, for Java's compiler


def _load(endpoint: Endpoint, version: str, bodies: list[bytes], clients: int) -> Figures:
    headers = {"Authorization": f"Bearer {endpoint.key}", "Content-Type": "application/json"}

    def client(number: int) -> list[float]:
        waits = []
        with closing(HTTPConnection("127.0.0.1", endpoint.port, timeout=60)) as connection:
            for body in bodies[number::clients]:
                started = time.perf_counter()
                connection.request("POST", f"/predictions/{MODEL}/{version}", body, headers)
                reply = connection.getresponse()
                assert reply.read() and reply.status == 200
                waits.append(time.perf_counter() - started)
        return waits

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        waits = np.concatenate(list(pool.map(client, range(clients))))
    p50, p99 = 1000 * np.quantile(waits, [0.5, 0.99])
    return {"rate": len(bodies) / (time.perf_counter() - started), "p50": p50, "p99": p99}


def _shown(figures: Figures) -> str:
    return "{rate:,.0f}/s, p50 {p50:.1f} ms, p99 {p99:.1f} ms".format(**figures)


def endpoint(shop: Shop) -> Iterator[Row]:
    home, requests = Home(shop.home), requests_with_carts(shop, REQUESTS)
    carts = [json.dumps(request).encode() for request in requests]
    bare = [json.dumps({"user_id": request["user_id"]}).encode() for request in requests]
    with running(Endpoint(shop.home)) as server:
        management = TorchServe(home.serving)
        live = str(management.default())
        for version, (_, serving) in PEERS.items():
            management.register(archive(home, version, serving, EMPTY))
        _load(server, "empty", carts * (WARM_UP // REQUESTS), 16)
        trials = [(live, bare), (live, carts), *((version, carts) for version in PEERS)]
        for clients in (1, 16):
            rounds = [
                [_load(server, *trial, clients) for trial in trials] for _ in range(shop.repeats)
            ]
            stored, ours, *peers = map(medians, zip(*rounds, strict=True))
            who = "Endpoint, 1 client" if clients == 1 else f"Endpoint, {clients} clients"
            yield Row(f"{who}: stored plan", _shown(stored))
            for (name, _), theirs in zip(PEERS.values(), peers, strict=True):
                ratio = times(theirs["rate"], ours["rate"])
                yield Row(f"{who}: with a cart", _shown(ours), name, _shown(theirs), ratio)
        workers = [child.memory_info() for child in server.family() if "py" in child.name()]
        own = max(memory.rss - memory.shared for memory in workers)
        yield Row("Endpoint: a worker's memory, less mapped files", f"{own / 1e9:.1f} GB")
