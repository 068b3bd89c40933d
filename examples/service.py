#!/usr/bin/env python3
"""Serve a database's similar trajectories and maps over HTTP, while new points arrive."""

import argparse
import io
import json
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import trajdb

MOST_BODY_BYTES = 10_000_000
STATUS_OF = {
    trajdb.NotFoundError: HTTPStatus.NOT_FOUND,
    trajdb.ArgumentError: HTTPStatus.BAD_REQUEST,
    trajdb.InputError: HTTPStatus.BAD_REQUEST,
    trajdb.BusyError: HTTPStatus.SERVICE_UNAVAILABLE,
}
JSON, HTML = "application/json", "text/html"

Reply = tuple[str, str]  # a media type and a body


class Service(ThreadingHTTPServer):
    """It has a handle for reading and a handle for writing, so that a query need not wait while a batch is parsed."""

    def __init__(self, path: str, port: int) -> None:
        self.reader = trajdb.open(path, read_only=True, timeout=5)
        self.writer = trajdb.open(path, timeout=5)
        super().__init__(("127.0.0.1", port), Handler)


class Handler(BaseHTTPRequestHandler):
    server: Service

    def do_GET(self) -> None:
        self.answer({"/similar": self.similar, "/map": self.map})

    def do_POST(self) -> None:
        self.answer({"/points": self.append})

    def parameter(self, name: str) -> str:
        return dict(parse_qsl(urlsplit(self.path).query)).get(name, "")

    def similar(self) -> Reply:
        return JSON, self.server.reader.topk(self.parameter("id"), k=3).to_json(orient="records")

    def map(self) -> Reply:
        reader = self.server.reader
        return HTML, reader.map(reader.topk(self.parameter("id"))).html

    def append(self) -> Reply:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MOST_BODY_BYTES:
            raise trajdb.InputError(f"give a Content-Length of at most {MOST_BODY_BYTES}")
        report = self.server.writer.ingest(io.BytesIO(self.rfile.read(int(length))), append=True)
        return JSON, json.dumps({"points_added": report.points_added})

    def answer(self, routes: dict[str, Callable[[], Reply]]) -> None:
        route = routes.get(urlsplit(self.path).path)
        if route is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        try:
            status, (media_type, body) = HTTPStatus.OK, route()
        except trajdb.Error as error:
            status = STATUS_OF.get(type(error), HTTPStatus.INTERNAL_SERVER_ERROR)
            media_type, body = JSON, json.dumps({"error": str(error)})
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"{body}\n".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("--port", type=int, default=8000)
    args = parser.parse_args()
    with Service(args.database, args.port) as service:
        service.serve_forever()


if __name__ == "__main__":
    main()
