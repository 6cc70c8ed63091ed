"""Turns a request's bytes into a status and a reply, whatever server carries them."""

import traceback
from pathlib import Path
from typing import Any

import torch

from int2ba.endpoint.answers import answer
from int2ba.endpoint.request import Request, read_request
from int2ba.errors import UsageError
from int2ba.store.home import Home
from int2ba.store.release import Release


class Responder:
    def __init__(self, home_folder: Path, version: str) -> None:
        torch.set_num_threads(1)  # one request is too small to share out; workers use the cores
        home = Home(home_folder)
        self._release = Release(home, home.run(version.partition(".")[0]))
        # Each path once, so that no client waits for code to compile or a file to open.
        customer = self._release.history.customers[0]
        answer(self._release, Request(user_id=customer))
        answer(self._release, Request(user_id=customer, cart=[self._release.history.items[0]]))
        answer(self._release, Request(user_id=f"{customer} (a stranger)"[-1000:]))

    def respond(self, body: bytes | bytearray | None) -> tuple[int, dict[str, Any]]:
        """Never raises: one request's fault must not fail the others in its batch."""
        try:
            if not body:
                raise UsageError(
                    'Bad request: no JSON. Send {"user_id": "..."} with the header '
                    "Content-Type: application/json"
                )
            return 200, answer(self._release, read_request(body))
        except UsageError as error:
            return 400, {"code": 400, "type": "BadRequest", "message": str(error)}
        except Exception:
            traceback.print_exc()  # TorchServe logs a worker's stderr
            return 500, {"code": 500, "type": "InternalError", "message": "See torchserve.log."}
