"""Makes a run the live one: its model, its plans and `results.duckdb`, all at once."""

import logging
from pathlib import Path

from int2ba.cluster.jobs import Tabling
from int2ba.cluster.launch import on_ray
from int2ba.operations.switching import go_live
from int2ba.pipeline.accuracy import score_published
from int2ba.pipeline.due_accuracy import score_due
from int2ba.pipeline.telling import tell_of_night
from int2ba.settings import Settings
from int2ba.store import control
from int2ba.store.home import Home
from int2ba.store.kept import Kept, whole_releases
from int2ba.store.records import Run, Warn
from int2ba.store.stage_results import Published

log = logging.getLogger(__name__)

KEPT_RELEASES = 3  # the live one, and two to roll back to


def publish(settings: Settings, run: Run, warn: Warn) -> Published:
    home, lifts_hold = Home(settings.home), run.request.lifts_hold
    live, whole, result = home.live(), whole_releases(home), Published()
    if whole and whole[-1] == live.releases[-1]:
        result = score_published(home, Kept.open(home, whole[-1]), run)
    earlier, runs = home.folder(home.run(whole[-1])) if whole else None, home.runs()
    result = result.changed(
        due=score_due(earlier, home.folder(run), run.day),
        control=control.with_share(runs, settings.control.share),
    )
    if control.current(runs) and not result.control:
        warn("The settings no longer have a control group, so campaigns now reach everyone.")
    home.save(run.changed(published=result))  # the `accuracy` table is built from the records
    releases, held = [*whole, run.id][-KEPT_RELEASES:], live.held and not lifts_hold

    def begin_on_ray(file: Path, *_: object) -> None:
        on_ray(settings.ray, Tabling(home.root, run.id), file, home.ray_log)

    after = live.changed(releases=releases, held=held, undone=None, rollback_key=None)
    go_live(home, after, warn, begin_on_ray if settings.ray.workers else None)
    if live.held and lifts_hold:
        log.info("Training is no longer on hold.")
    log.info(f"Published the plans for {run.as_of} in {home.results}.")
    tell_of_night(settings, run, warn)
    return result
