"""The customers to keep out of every run, held as salted digests so that their ids are not kept."""

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from int2ba.atomic import write_text
from int2ba.errors import DamagedError
from int2ba.store.home import FORGOTTEN, Home


class Forgotten(BaseModel):
    salt: str = Field(default_factory=lambda: secrets.token_hex(16))
    digests: list[str] = []
    loose_digests: list[str] = []  # of ids without their leading zeros, in lower case

    @classmethod
    def of(cls, home: Home) -> Self:
        """From the fuller of two copies, since nothing can rebuild them."""
        files, copies = [file for file in _files(home) if file.exists()], []
        for file in files:
            with suppress(ValidationError):
                copies.append(cls.model_validate_json(file.read_bytes()))
        if not copies and (files or home.live().has_forgotten):
            raise DamagedError(
                f"{_files(home)[0]} is damaged or missing, so forgotten customers would come back. "
                "Restore it from a backup. Or write {} in it, and repeat every `int2ba forget`."
            )
        return max(copies or [cls()], key=lambda c: (len(c.digests), len(c.loose_digests)))

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(" ".join(self.digests + self.loose_digests).encode()).hexdigest()

    def add(self, user: str, loosely: str | None = None) -> None:
        self.digests = sorted({*self.digests, self._digest(user)})
        if loosely:
            self.loose_digests = sorted({*self.loose_digests, self._digest(loosely)})

    def save(self, home: Home) -> None:
        for file in _files(home) if self.digests else ():
            write_text(file, self.model_dump_json(indent=1))

    def _digest(self, text: str) -> str:
        return hashlib.sha256((self.salt + text).encode()).hexdigest()


def _files(home: Home) -> list[Path]:
    return [home.root / name for name in FORGOTTEN]
