"""Turns requests' bytes into statuses and replies, whatever server carries them."""

import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from int2ba.compute.arrays import keep_freed_memory
from int2ba.endpoint.answers import Question, answers, question
from int2ba.endpoint.request import read_request
from int2ba.errors import UsageError
from int2ba.ids import MAX_ID_LENGTH
from int2ba.store.fresh import Fresh
from int2ba.store.home import Home
from int2ba.store.records import Live
from int2ba.store.release import Release

Body = bytes | bytearray | None
Reply = tuple[int, dict[str, Any]]


class Responder:
    def __init__(self, home_folder: Path, version: str) -> None:
        torch.set_num_threads(1)  # a batch is too small to share out; workers use the cores
        keep_freed_memory()
        home = Home.for_reading(home_folder)
        self._release = Release.answering(home, home.run(Live.run_of(version)))
        self._refreshed: tuple[int, int] | None = None
        self._take_up_refresh()
        # Each path once, so that no client waits for code to compile or a file to open.
        release = self._release
        customer, items = release.history.customers[0], [next(iter(release.item_positions))]
        bodies = (
            {"user_id": customer},
            {"user_id": customer, "cart": items},
            {"user_id": f"{customer} (a stranger)"[-MAX_ID_LENGTH:]},
            *({"user_id": customer, "list": name, "exclude": items} for name in release.lists),
        )
        answers(release, [question(release, read_request(body)) for body in bodies])

    def _take_up_refresh(self) -> None:
        """Each worker looks before each batch, so nothing has to be reloaded or told."""
        with suppress(OSError):  # there has been none, or this run has been pruned
            found = (file := self._release.folder.fresh).stat()
            if self._refreshed != (mark := (found.st_ino, found.st_mtime_ns)):
                self._refreshed = mark
                if fresh := Fresh.load(file):
                    self._release = self._release.with_fresh(fresh)

    def respond(self, bodies: Sequence[Body]) -> list[Reply]:
        """Never raises: one request's fault must not fail the others in its batch."""
        try:
            self._take_up_refresh()
            read = [self._read(body) for body in bodies]
            plans = iter(answers(self._release, [q for q in read if isinstance(q, Question)]))
            return [(200, next(plans)) if isinstance(q, Question) else q for q in read]
        except Exception:
            if len(bodies) > 1:
                return [self.respond([body])[0] for body in bodies]
            traceback.print_exc()  # TorchServe logs a worker's stderr
            return [(500, {"code": 500, "type": "InternalError", "message": "See torchserve.log."})]

    def _read(self, body: Body) -> Question | Reply:
        try:
            if not body:
                raise UsageError(
                    'Bad request: no JSON. Send {"user_id": "..."} with the header '
                    "Content-Type: application/json"
                )
            return question(self._release, read_request(body))
        except UsageError as error:
            return 400, {"code": 400, "type": "BadRequest", "message": str(error)}
