"""Checks that the requests reached all that the OpenAPI document describes."""

import json
import re

from .document import Json
from .wire import Reply, Request

METHODS = ("get", "put", "post", "delete", "patch")
OP_PATH = re.compile(r"/v1/sets/\{set\}/(?!boxes$|batch$|watch$)(\w+)")


def folded(name: str) -> str:
    return name.lower().replace("_", "")


def member(body: Json, name: str) -> Json:
    return next((value for key, value in body.items() if folded(key) == name), None)


class Reach:
    def __init__(self) -> None:
        self._routes: set[str] = set()
        self._batched_ops: set[str] = set()

    def note(self, request: Request, reply: Reply) -> None:
        if reply.status != 200:
            return
        self._routes.add(f"{request.method} {request.path}")
        if request.path.endswith("/batch") and request.body.startswith(b"{"):
            steps = member(json.loads(request.body), "ops") or []
            for step, result in zip(steps, json.loads(reply.body)["results"]):
                if "error" not in result:
                    self._batched_ops.add(folded(member(step, "op")))

    def gaps(self, openapi: Json) -> list[str]:
        """The routes, and the ops in a batch, that were never answered with success."""
        gaps = []
        for path, operations in openapi["paths"].items():
            routes = [f"{method.upper()} {path}" for method in METHODS if method in operations]
            gaps += [route for route in routes if not self._has_route(route)]
            op = OP_PATH.fullmatch(path)
            if op and folded(op[1]) not in self._batched_ops:
                gaps.append(f"{op[1]} in a batch")
        return gaps

    def _has_route(self, route: str) -> bool:
        pattern = re.compile(re.sub(r"\{\w+\}", "[^/]+", route))
        return any(map(pattern.fullmatch, self._routes))
