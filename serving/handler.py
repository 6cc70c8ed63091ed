"""The TorchServe handler. It is wiring only, so that another server could take its place."""

import os
import traceback
from http import HTTPStatus
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from int2ba.garbage import collect_seldom


class Handler:
    def initialize(self, context: Any) -> None:
        version = context.manifest["model"]["modelVersion"]
        collect_seldom()
        try:
            from int2ba.endpoint.responder import Responder

            self._responder = Responder(Path(os.environ["INT2BA_HOME"]), version)
        except Exception:
            traceback.print_exc()  # TorchServe prints it to stdout, which our log leaves out
            raise

    def handle(self, batch: list[dict[str, Any]], context: Any) -> list[str]:
        replies = self._responder.respond([one.get("body", one.get("data")) for one in batch])
        for index, (status, _) in enumerate(replies):
            context.set_response_status(status, HTTPStatus(status).phrase, index)
            context.set_response_content_type(index, "application/json")
        return [to_json(reply).decode() for _, reply in replies]
