"""The Python API: the same job and the same planner as the command line, with pandas frames."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from int2ba.compute.blocks import blocks
from int2ba.endpoint.answers import answers, question
from int2ba.endpoint.request import read_request
from int2ba.errors import DataError, UsageError
from int2ba.operations import export as exports
from int2ba.operations import refresh as refreshing
from int2ba.operations.audience import audience
from int2ba.pipeline.job import RunRequest, run_job
from int2ba.report import impact as impacts
from int2ba.scratch import scratch_folder
from int2ba.settings import Settings, accepted
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from int2ba.store.reading import read_results
from int2ba.store.records import Run
from int2ba.store.release import Release
from int2ba.trials import evaluate as evaluation

type Table = pd.DataFrame | Path | str


@dataclass(frozen=True)
class Results:
    """A finished run. Its tables are read from `path` when you ask for them."""

    path: Path
    run: Run

    def table(self, name: str) -> pd.DataFrame:
        with read_results(Home(self.path.parent)) as db:
            return db.table(name).df()

    @property
    def next_baskets(self) -> pd.DataFrame:
        return self.table("next_baskets")


def run(
    transactions: Table | None = None,
    items: Table | None = None,
    *,
    as_of: date | str | None = None,
    config: Path | str | None = None,
    allow_shrink: bool = False,
    accept: Iterable[str] = (),
    deploy: bool = True,
    **settings: Any,
) -> Results:
    """Runs the whole job. Other keywords are settings, such as `home`, `model` or `train`."""
    with _settings(transactions, items, config, settings) as chosen:
        request = RunRequest(
            as_of=_day(as_of),
            accept=accepted(_listed(accept), allow_shrink),
            deploy=deploy,
            asked_training=settings.get("train"),
        )
        record = run_job(chosen, request)
    return Results(Home(chosen.home).results, record)


def evaluate(
    transactions: Table | None = None,
    items: Table | None = None,
    *,
    models: Sequence[str] = evaluation.USUAL_MODELS,
    against: str = "buy-again",
    start: date | str | None = None,
    nights: int = 14,
    config: Path | str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """A nightly replay: a row for each plan age, kind of item, metric and model."""
    with _settings(transactions, items, config, settings) as chosen:
        comparison = evaluation.evaluate(chosen, _listed(models), against, _day(start), nights)
    return pd.DataFrame(comparison["results"])


class Planner:
    """The model and history that were live when it was loaded. It answers as the endpoint does."""

    def __init__(self, home: Home) -> None:
        self._release = Release.published(home)

    def plan(
        self,
        user_id: str | Iterable[str] | None = None,
        k: int = 20,
        cart: Iterable[str] = (),
        history: pd.DataFrame | None = None,
        exclude: Iterable[str] = (),
        include: Iterable[str] | None = None,
        list: str | None = None,
    ) -> pd.DataFrame:
        """Rows like those of `next_baskets`, for one customer, several, or a guest.

        `history` holds purchases that the last run has not seen, as `item_id` and `purchased_at`,
        and `user_id` if they are not all one customer's.
        """
        asked: Any = user_id
        users = [*asked] if pd.api.types.is_list_like(asked) else [asked]
        shared: dict[str, Any] = {
            "k": k,
            "cart": _listed(cart),
            "exclude": _listed(exclude),
            "list": list,
        }
        shared["include"] = None if include is None else _listed(include)
        questions = [
            question(
                self._release,
                read_request({"user_id": user, "history": _baskets(history, user), **shared}),
            )
            for user in users
        ]
        plans = (p for some in blocks(len(users)) for p in answers(self._release, questions[some]))
        rows = [plan | item for plan in plans for item in plan["items"]]
        frame = pd.DataFrame(rows, columns=COLUMNS)
        return frame.astype({"as_of": "datetime64[us]", "intention": "Int32"})

    def audience(
        self, items: Iterable[str], top: int = 100, only: str | None = None, list: str | None = None
    ) -> pd.DataFrame:
        """For each item, the customers who are likeliest to buy it within seven days."""
        return audience(self._release, [*map(str, _listed(items))], top, only, list).to_pandas()


COLUMNS = (
    *("user_id", "as_of", "rank", "item_id", "item_name", "probability", "in_basket"),
    *("intention", "reason", "source", "model_version", "in_control"),
)


def load(home: Path | str | None = None, *, config: Path | str | None = None) -> Planner:
    """Opens the planner of the last published run."""
    return Planner(_home(home, config))


def refresh(
    transactions: Table | None = None,
    items: Table | None = None,
    *,
    accept: Iterable[str] = (),
    config: Path | str | None = None,
    **settings: Any,
) -> None:
    """Brings the stock and today's sales so far to the endpoint, and to planners loaded later."""
    with _settings(transactions, items, config, settings, "today") as chosen:
        refreshing.refresh(chosen, accepted(_listed(accept)))


def export(
    file: Path | str,
    home: Path | str | None = None,
    *,
    tool: str | None = None,
    contacts: Table | None = None,
    columns: Iterable[str] = (),
    overwrite: bool = False,
    config: Path | str | None = None,
    **selection: Any,
) -> list[Path]:
    """As the command does. Other keywords are `table`, `list`, `top`, `basket_only`, `wide` and
    `with_control`. Returns the files."""
    with scratch_folder() as scratch:
        given = None if contacts is None else Path(_as_file(contacts, scratch / "contacts.parquet"))
        delivery = exports.Delivery(Path(file), overwrite, tool, given, _listed(columns))
        return exports.export(_home(home, config), exports.Selection(**selection), delivery)


def impact(
    home: Path | str | None = None,
    *,
    since: date | str | None = None,
    config: Path | str | None = None,
) -> dict[str, Any]:
    """What customers spent beyond the control group, as `int2ba impact --json` gives it."""
    return impacts.impact(_home(home, config), _day(since)).as_json()


def _home(home: Path | str | None, config: Path | str | None) -> Home:
    return Home.for_reading(load_settings(config, home=home).home)


@contextmanager
def _settings(
    transactions: Table | None,
    items: Table | None,
    config: Path | str | None,
    given: dict[str, Any],
    key: str = "transactions",
) -> Iterator[Settings]:
    with scratch_folder() as scratch:
        source = given.get("source", {}) | {
            name: _as_file(table, scratch / f"{name}.parquet")
            for name, table in ((key, transactions), ("items", items))
            if table is not None
        }
        yield load_settings(config, **given | {"source": source})


def _day(value: date | str | None) -> date | None:
    try:
        return None if value is None else date.fromisoformat(str(value)[:10])
    except ValueError:
        raise UsageError(f"{value!r} is not a date such as 2026-03-14.") from None


def _listed(items: Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)


def _as_file(table: Table, path: Path) -> Path | str:
    if not isinstance(table, pd.DataFrame):
        return table
    frame = table.reset_index(drop=not any(table.index.names))
    # A column of mixed types, or of times with mixed offsets, is read as it would be from a CSV.
    text = dict.fromkeys(frame.columns[frame.dtypes == "object"], "string")
    try:
        frame.astype(text).rename(columns=str).to_parquet(path, index=False)
    except (pa.ArrowException, ValueError) as error:
        raise DataError(f"The {path.stem} frame cannot be read: {error}") from None
    return path


def _baskets(history: pd.DataFrame | None, user: object) -> list[dict[str, Any]]:
    if history is None:
        return []
    if missing := {"item_id", "purchased_at"} - set(history.columns):
        raise UsageError(f"The history frame lacks {' and '.join(sorted(missing))}.")
    if "user_id" in history:
        owner = history["user_id"]
        history = history[owner.isna() if user is None else owner.astype(str) == str(user)]
    by_day = history.groupby(history["purchased_at"].astype(str).str[:10], dropna=False)["item_id"]
    return [{"date": day, "items": items.tolist()} for day, items in by_day]
