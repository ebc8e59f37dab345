"""A web server on this machine, for tests of downloads."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(respond, request_headers=None):
    """`respond(path)` gives the status, the headers and the body. Yields the server's URL.

    Each request's headers are appended to the list `request_headers` before `respond` is called.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if request_headers is not None:
                request_headers.append(self.headers)
            status, headers, body = respond(self.path)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
