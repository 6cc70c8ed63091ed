"""The customers to keep out of every run, held as salted digests so that their ids are not kept."""

import hashlib
import secrets
from typing import Self

from pydantic import BaseModel, Field

from int2ba.atomic import write_text
from int2ba.store.home import Home

FILE = "records/forgotten.json"


class Forgotten(BaseModel):
    salt: str = Field(default_factory=lambda: secrets.token_hex(16))
    digests: list[str] = []

    @classmethod
    def of(cls, home: Home) -> Self:
        path = home.root / FILE
        return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()

    def add(self, user: str) -> None:
        digest = hashlib.sha256((self.salt + user).encode()).hexdigest()
        self.digests = sorted({*self.digests, digest})

    def save(self, home: Home) -> None:
        write_text(home.root / FILE, self.model_dump_json(indent=1))
