"""A web site for tests: pages, built assets, and /ai endpoints on one origin."""

import mimetypes
from itertools import count
from urllib.parse import urlsplit

from .endpoint import StrictEndpoint
from .http import Response

_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}


class Site:
    url = None

    def __init__(self, dist):
        """The build is served under /ai/, so its bundles are in /ai/assets/."""
        self.dist = dist
        self._numbers = count(1)
        self.endpoints = {}
        self.overrides = {}
        """By path: a Response, or a function from the request to one (None to pass)."""
        self.headers = {}
        """Added to every file of the build."""
        self.fallback = Response(404)
        """The answer for an unknown path."""
        self.paths = []

    def endpoint(self, path=None, kind=StrictEndpoint):
        """A new endpoint. At its own path, no late request of an earlier test can reach it."""
        endpoint = kind()
        endpoint.path = path or f"/api-{next(self._numbers)}"
        self.endpoints[endpoint.path] = endpoint
        return endpoint

    def page(self, body, path=None, headers=None, html='<html lang="en">'):
        """Serves a page, and returns its URL."""
        path = path or f"/app/page-{next(self._numbers)}"
        head = '<meta charset="utf-8"><link rel="icon" href="/favicon.ico"><title>Test</title>'
        content = f"<!doctype html>{html}{head}{body}".encode()
        self.overrides[path] = Response(
            200, content, {"Content-Type": "text/html", **(headers or {})}
        )
        return self.url + path

    def file(self, name):
        file = self.dist / name
        kind = _TYPES.get(file.suffix) or mimetypes.guess_type(file)[0] or "text/plain"
        cache = {"Cache-Control": "max-age=3600"} if "/runtime/" in name else {}
        return Response(200, file.read_bytes(), {"Content-Type": kind, **cache, **self.headers})

    def __call__(self, request):
        path = urlsplit(request.path).path
        self.paths.append(path)
        override = self.overrides.get(path)
        if response := override(request) if callable(override) else override:
            return response
        if path.startswith("/ai/") and (self.dist / (name := path.removeprefix("/ai/"))).is_file():
            return self.file(name)
        for prefix, endpoint in list(self.endpoints.items()):
            if path.startswith(prefix + "/"):
                return endpoint(request, path.removeprefix(prefix))
        return Response(204) if path == "/favicon.ico" else self.fallback
