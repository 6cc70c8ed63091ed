"""Talks to the TorchServe of one home folder, renewing a key when it has expired."""

import json
from pathlib import Path
from typing import Any, Literal

import requests

from int2ba.errors import EndpointError

MODEL = "int2ba"
TIMEOUT = 330  # seconds: longer than a worker may take to start

Api = Literal["inference", "management"]


class TorchServe:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.addresses: dict[Api, str] = json.loads((folder / "addresses.json").read_bytes())
        self._session = requests.Session()
        self._session.trust_env = False  # a proxy must not be handed the keys

    def versions(self) -> dict[str, bool]:
        """Each registered version, and whether it has a worker that is ready."""
        return {
            model["modelVersion"]: any(worker["status"] == "READY" for worker in model["workers"])
            for model in self._models()
        }

    def archives(self) -> dict[str, str]:
        """The file that each version was loaded from."""
        return {model["modelVersion"]: model["modelUrl"] for model in self._models()}

    def _models(self) -> list[dict[str, Any]]:
        return self._call("management", "GET", f"models/{MODEL}/all", absent=[])

    def default(self) -> str | None:
        described = self._call("management", "GET", f"models/{MODEL}", absent=[])
        return described[0]["modelVersion"] if described else None

    def register(self, archive: Path) -> None:
        self._call(
            "management", "POST", "models", params={"url": archive.name, "synchronous": "true"}
        )

    def unregister(self, version: str) -> None:
        self._call("management", "DELETE", f"models/{MODEL}/{version}", absent={})

    def set_default(self, version: str) -> None:
        self._call("management", "PUT", f"models/{MODEL}/{version}/set-default")

    def predict(self, request: dict[str, Any], version: str | None = None) -> dict[str, Any]:
        path = f"predictions/{MODEL}/{version}" if version else f"predictions/{MODEL}"
        return self._call("inference", "POST", path, json=request)

    def renew(self, api: Api) -> None:
        """The old key of that kind stops working at once. The other kind is untouched."""
        reply = self._send("management", "API", "GET", "token", params={"type": api})
        if not reply.ok:
            raise EndpointError(f"TorchServe would not renew the {api} key: {reply.text[:300]}")

    def _call(self, api: Api, method: str, path: str, absent: Any = None, **options: Any) -> Any:
        reply = self._send(api, api, method, path, **options)
        if reply.status_code == 400 and "InvalidKeyException" in reply.text:
            self.renew(api)
            reply = self._send(api, api, method, path, **options)
        if reply.status_code == 404 and absent is not None:
            return absent
        if not reply.ok:
            cause = " ".join(reply.text.split())[:300]
            raise EndpointError(
                f"TorchServe answered {method} /{path} with {reply.status_code}: {cause}"
            )
        return reply.json()

    def _send(
        self, api: Api, key: str, method: str, path: str, **options: Any
    ) -> requests.Response:
        try:
            token = json.loads((self.folder / "key_file.json").read_bytes())[key]["key"]
            headers = {"Authorization": f"Bearer {token}"}
            url = f"{self.addresses[api]}/{path}"
            return self._session.request(method, url, headers=headers, timeout=TIMEOUT, **options)
        except (OSError, ValueError) as error:
            raise EndpointError(
                f"TorchServe does not answer at {self.addresses[api]}: {error}"
            ) from None
