"""Brings the endpoint, if one is running, to the live run."""

from int2ba.operations.switching import deploy_live
from int2ba.settings import Settings
from int2ba.store.home import Home


def deploy(settings: Settings) -> None:
    deploy_live(Home(settings.home))
