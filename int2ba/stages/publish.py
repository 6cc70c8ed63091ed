"""Makes a run the live one: its model, its plans and `results.duckdb`, all at once."""

import logging

from int2ba.settings import Settings
from int2ba.stages.accuracy import score_published
from int2ba.store import results
from int2ba.store.home import Home
from int2ba.store.pruning import prune
from int2ba.store.records import Live, Run

log = logging.getLogger(__name__)

KEPT_RELEASES = 3  # the live one, and two to roll back to


def publish(settings: Settings, run: Run) -> None:
    home = Home(settings.home)
    live, earlier = home.live(), home.published()
    if earlier:
        run.accuracy = score_published(home, earlier, run)
    home.save(run)
    as_published = run.model_copy(update={"status": "published"})
    records = [as_published if record.id == run.id else record for record in home.runs()]
    home.save_live(
        Live(
            releases=[*live.releases, run.id][-KEPT_RELEASES:],
            results=results.build(home, run, records),
            held=live.held and not run.lifts_hold,
            rollback_key=live.rollback_key,
        )
    )
    run.warnings += results.swap_in(home)
    prune(home)
    log.info(f"Published the plans for {run.as_of} in {home.results}.")
