"""The TorchServe handler. It is wiring only, so that another server could take its place."""

import json
import os
from http import HTTPStatus
from pathlib import Path
from typing import Any

from int2ba.endpoint.responder import Responder


class Handler:
    def initialize(self, context: Any) -> None:
        version = context.manifest["model"]["modelVersion"]
        self._responder = Responder(Path(os.environ["INT2BA_HOME"]), version)

    def handle(self, batch: list[dict[str, Any]], context: Any) -> list[str]:
        replies = []
        for index, request in enumerate(batch):
            status, reply = self._responder.respond(request.get("body", request.get("data")))
            context.set_response_status(status, HTTPStatus(status).phrase, index)
            context.set_response_content_type(index, "application/json")
            replies.append(json.dumps(reply))
        return replies
