"""The Int2Ba page: what is live, how the last night went, the report, and a lookup.

Airflow leaves a plugin's routes open. These show customers' purchases, so all of them are for
those who may trigger the nightly DAG, and not for mere viewers.
"""

from typing import Annotated

from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.core_api.security import requires_access_dag
from fastapi import Depends, FastAPI, Form, HTTPException, Request
from fastapi.responses import HTMLResponse

from int2ba import advice
from int2ba.errors import Int2BaError
from int2ba.operations.status import status_of
from int2ba.report.lookup import LONGEST_TEXT, look_up
from int2ba.report.rendering import rendered
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home

HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "frame-ancestors 'self'"}

_guard = requires_access_dag("POST", DagAccessEntity.RUN, advice.NIGHTLY)
app = FastAPI(dependencies=[Depends(_guard)], openapi_url=None)


def _page(template: str, code: int = 200, **facts: object) -> HTMLResponse:
    return HTMLResponse(rendered(template, **facts), code, HEADERS)


def _home() -> Home:
    return Home.for_reading(load_settings().home)


@app.get("/")
def overview() -> HTMLResponse:
    with advice.for_airflow():
        return _page("overview.html", status=status_of(_home()), start=advice.running())


@app.post("/lookup")  # so that no id is in an address, which servers log
def lookup(text: Annotated[str, Form()] = "") -> HTMLResponse:
    with advice.for_airflow():
        return _page("lookup.html", text=text[:LONGEST_TEXT], found=look_up(_home(), text))


@app.get("/report")
def report() -> HTMLResponse:
    return _page("framed.html")


@app.get("/report.html")
def report_itself() -> HTMLResponse:
    try:
        return HTMLResponse(_home().report.read_bytes(), headers=HEADERS)
    except FileNotFoundError:
        return _page("missing.html", 404)


@app.exception_handler(HTTPException)
def _refused(_: Request, error: HTTPException) -> HTMLResponse:
    why = f"This page is for those who are signed in to Airflow and may trigger {advice.NIGHTLY}."
    return _page("fault.html", error.status_code, fault=why)


@app.exception_handler(Int2BaError)
def _failed(_: Request, error: Int2BaError) -> HTMLResponse:
    return _page("fault.html", 409, fault=str(error))
