"""HTTPS on loopback for one practice switch, with the faults that any protocol can have."""

import base64
import contextlib
import json
import socket
import ssl
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from base import Reply, Request, Switch

HTML_PAGE = b"<html><body><h1>Maintenance</h1></body></html>"
HANG_S = 600
HUGE_BYTES = 20 << 20


@dataclass
class Site:
    """What all the switches of one start have in common."""

    password: str
    latency_s: float
    tls: ssl.SSLContext
    wrong_tls: ssl.SSLContext


class SwitchServer(ThreadingHTTPServer):
    def __init__(self, switch: Switch, site: Site) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.switch, self.site = switch, site

    def planned_fault(self) -> list[str]:
        """NAME.fault holds: FAULT [read|write|commit] [always]."""
        with contextlib.suppress(FileNotFoundError):
            return self.switch.path.with_suffix(".fault").read_text().split()
        return []

    def take_fault(self, kind: str) -> str:
        words = self.planned_fault()
        if not words or kind != next((word for word in words if word in ("read", "write")), "commit"):
            return ""
        if "always" not in words:
            self.switch.path.with_suffix(".fault").unlink(missing_ok=True)
        return words[0]

    def finish_request(self, request: Any, client_address: Any) -> None:
        tls = self.site.wrong_tls if "wrong-certificate" in self.planned_fault() else self.site.tls
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError), tls.wrap_socket(request, server_side=True) as secured:
            super().finish_request(secured, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: SwitchServer

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def send(self, status: int, content: bytes, media_type: str = "text/html", missing_bytes: int = 0) -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(content) + missing_bytes))
        if status == 307:
            self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(content)
        self.close_connection |= missing_bytes > 0

    def read_request(self) -> Request:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        segments = [unquote(segment) for segment in url.path.strip("/").split("/")]
        media_type = self.headers.get_content_type()
        body = content.decode() if media_type == "application/xml" else json.loads(content) if content else None
        return Request(self.command, segments, dict(parse_qsl(url.query)), media_type, body)

    def is_logged_in(self) -> bool:
        login = base64.b64encode(f"admin:{self.server.site.password}".encode()).decode()
        return str(self.headers.get("Authorization")) == f"Basic {login}"

    def carry_out(self, request: Request) -> Reply:
        switch = self.server.switch
        if request.body is not None and request.media_type != switch.media_type:
            return Reply(415)
        with switch.lock:
            if request.fault == "slow" and switch.driver != "nvue":  # whose apply is slow in the background
                time.sleep(switch.slow_s)
            return switch.answer(request)

    def serve(self, request: Request) -> None:
        switch = self.server.switch
        kind = switch.kind_of(request)
        fault = self.server.take_fault(kind)
        with switch.path.with_suffix(".log").open("a") as log:
            print(kind, self.command, self.path, json.dumps(request.body), file=log)
        time.sleep(self.server.site.latency_s)
        if fault == "401" or not self.is_logged_in():
            return self.send(401, HTML_PAGE)
        if fault in ("500", "503", "html", "redirect", "huge"):
            status = int(fault) if fault.isdecimal() else 307 if fault == "redirect" else 200
            return self.send(status, b" " * HUGE_BYTES if fault == "huge" else HTML_PAGE)

        # A hang or a cut comes after the work is done, which is the harder case for a client.
        request.fault = "" if fault in ("hang", "truncate") else fault
        reply = self.carry_out(request)
        content = (reply.body if reply.media_type else "" if reply.body is None else json.dumps(reply.body)).encode()
        media_type = reply.media_type or switch.media_type
        if fault == "hang":
            time.sleep(HANG_S)
        if fault == "truncate":
            return self.send(200, content[: len(content) // 2], media_type, missing_bytes=10)
        self.send(reply.status, content, media_type)

    def do_GET(self) -> None:
        try:
            self.serve(self.read_request())
        except (ValueError, LookupError, TypeError, AttributeError):
            self.send(400, b"The request is malformed.", "text/plain")

    do_POST = do_PATCH = do_GET
