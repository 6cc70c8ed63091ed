"""A webhook and a mail server, on loopback, that keep the alerts that they are sent."""

import email.policy
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from benchmarks.servers import free_ports


@contextmanager
def open_inbox():
    inbox = SimpleNamespace(alerts=[], status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            inbox.alerts.append(f"{sent['title']}\n{sent['message']}")
            self.send_response(inbox.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        inbox.address = f"json://shop:s3cret@127.0.0.1:{server.server_port}/hook"
        Thread(target=server.serve_forever, daemon=True).start()
        yield inbox
        server.shutdown()


@contextmanager
def open_mailbox():
    mails, port = [], free_ports(1)

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    def signs_in(server, session, envelope, mechanism, given):
        return AuthResult(success=tuple(given) == (b"shop", b"s3@cret"), handled=False)

    guard = {"authenticator": signs_in, "auth_required": True, "auth_require_tls": False}
    (server := Controller(Handler(), "127.0.0.1", port, server_hostname="mail", **guard)).start()
    address = (
        f"mailto://shop:s3%40cret@127.0.0.1:{port}?from=int2ba@example.com&to=owner@example.com"
    )
    try:
        yield SimpleNamespace(mails=mails, address=address)
    finally:
        server.stop()
