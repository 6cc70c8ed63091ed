"""What a stage tells its Ray driver."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from int2ba.models.training import Training
from int2ba.settings import Ray


@dataclass(frozen=True)
class Planning:
    home: Path
    run_id: str
    device: str


class Job(BaseModel):
    ray: Ray
    work: Training | Planning
    folder: Path  # to be made, with the result
    scratch: Path

    @property
    def fault(self) -> Path:
        """Where a driver that fails says why."""
        return self.scratch / "fault.txt"
