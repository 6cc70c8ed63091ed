"""Rewrites the kept releases under new names, since a running endpoint has the old files open."""

from collections.abc import Callable

from int2ba.atomic import building
from int2ba.store.home import Home, RunFolder
from int2ba.store.kept import Kept
from int2ba.store.records import Live


def revise(home: Home, live: Live, rewrite: Callable[[Kept, RunFolder], None]) -> Live:
    """`rewrite` makes each release's new folder. They count once the result is made live."""
    revised = live.changed(revision=live.revision + 1)
    for run_id in live.releases:
        kept = Kept.open(home, run_id)
        with building(home.folder(kept.run, revised).path) as made:
            rewrite(kept, RunFolder(made))
    return revised
