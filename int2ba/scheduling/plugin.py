"""Puts the Int2Ba page in Airflow's menu. Every Airflow process loads this, so it loads little."""

from typing import Any

from airflow.plugins_manager import AirflowPlugin


async def page(*request: Any) -> None:
    from int2ba.scheduling.page import app

    await app(*request)


class Plugin(AirflowPlugin):
    name = "int2ba"

    def __init__(self) -> None:
        self.fastapi_apps = [{"name": "Int2Ba", "app": page, "url_prefix": "/int2ba"}]
        self.external_views = [
            {"name": "Int2Ba", "href": "int2ba/", "url_route": "int2ba", "nav_top_level": True}
        ]
