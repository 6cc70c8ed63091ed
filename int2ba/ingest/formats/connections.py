"""Turns an Airflow connection into an address that DuckDB's drivers accept."""

import json
import logging
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from int2ba.errors import UsageError

log = logging.getLogger(__name__)

# libpq's parameters. Whatever looks like a guard on the connection is passed on as well, so that a
# new or misspelt one is refused by the driver, and not lost.
FOR_LIBPQ = re.compile(
    r"host|hostaddr|port|dbname|user|password|passfile|service|servicefile|options|replication"
    r"|channel_binding|connect_timeout|client_encoding|(fallback_)?application_name|keepalives.*"
    r"|tcp_user_timeout|target_session_attrs|load_balance_hosts|(min|max)_protocol_version"
    r"|.*(ssl|tls|gss|krb|scram|oauth|require).*",
    re.IGNORECASE,
)


def connection_uri(file: Path, name: str) -> str:
    """Only an error's kind is ever shown: its text might quote the connection."""
    try:
        from airflow.sdk import Connection

        connection = Connection.get(name)
    except Exception as error:
        raise UsageError(
            f'{file.name} needs the Airflow connection "{name}", which was not found '
            f"({type(error).__name__}). Outside Airflow, set AIRFLOW_CONN_{name.upper()}."
        ) from None
    if connection.conn_type not in ("postgres", "postgresql"):
        return str(connection.get_uri())
    try:
        extras = {**json.loads(connection.extra or "{}")}
        extras = extras.pop("sqlalchemy_query", {}) | extras
    except ValueError, TypeError:
        raise UsageError(
            f'The extras of the Airflow connection "{name}" must be a JSON object.'
        ) from None
    if others := [key for key in extras if not FOR_LIBPQ.fullmatch(key)]:
        log.info(f'Left out of "{name}", as PostgreSQL has no such setting: {", ".join(others)}.')
    kept = {k: _text(value) for k, value in extras.items() if k not in others and value is not None}
    address = str(connection.get_uri()).partition("?")[0]
    # libpq does not read + as a space.
    return f"{address}?{urlencode(kept, quote_via=quote)}" if kept else address


def _text(value: Any) -> str:
    return str(int(value) if isinstance(value, bool) else value)
