"""Lets the shop know how a night ended, by the alerts that it has set."""

from contextlib import suppress

from int2ba.errors import Int2BaError
from int2ba.operations import alerts
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.records import Run, Warn


def tell_of_failure(settings: Settings, run: Run | None) -> None:
    live = None
    with suppress(Int2BaError, OSError):  # the home may be what is wrong
        live = Home(settings.home).published()
    alerts.send(settings.alerts, [alerts.of_failure(run, live)])


def tell_of_night(settings: Settings, run: Run, warn: Warn) -> None:
    if settings.alerts.to:
        alerts.send(settings.alerts, list(alerts.of_night(run, Home(settings.home).runs())), warn)
