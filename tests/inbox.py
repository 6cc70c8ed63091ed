"""A webhook on loopback that keeps the alerts that it is sent."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace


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
