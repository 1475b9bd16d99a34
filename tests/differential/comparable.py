"""Reduces a reply to the lines that two builds must agree on."""

import json
import re
from collections.abc import Iterator

from .document import Json
from .wire import Reply, Request

DETAIL = re.compile(rb'(\{"status":\d+,"code":"\w+","title":"[^"]+","detail":)"((?:[^"\\]|\\.)+)"')
PROSE = {"description", "summary", "example", "examples"}
CORS_LISTS = ("Access-Control-Allow-Headers: ", "Access-Control-Expose-Headers: ")
EXACT_METRICS = ("aabbd_requests_total", "aabbd_errors_total", "aabbd_sets", "aabbd_boxes")


def details(reply: Reply) -> list[str]:
    return [found[2].decode(errors="backslashreplace") for found in DETAIL.finditer(reply.body)]


def openapi_lines(node: Json, path: str = "") -> Iterator[str]:
    if isinstance(node, dict) and node:
        for name, value in node.items():
            if name not in PROSE or path.endswith("/properties"):
                yield from openapi_lines(value, f"{path}/{name}")
        if not node.keys() - PROSE:
            yield f"{path} = {{}}"
    elif isinstance(node, list) and path.endswith("/required"):
        yield f"{path} = {sorted(node)}"
    elif isinstance(node, list) and node:
        for index, value in enumerate(node):
            yield from openapi_lines(value, f"{path}/{index}")
    else:
        yield f"{path} = {json.dumps(node)}"


def openapi_names(document: Json) -> Iterator[str]:
    """Those that a generated client exposes."""
    yield from (line for line in openapi_lines(document["paths"]) if "/operationId = " in line)
    yield from (f"schema {name}" for name in document["components"]["schemas"])


def metric_lines(page: str) -> Iterator[str]:
    """Names and labels, and the values that depend on the requests alone."""
    for line in page.splitlines():
        if line.startswith(("# TYPE", *EXACT_METRICS)):
            yield line
        elif not line.startswith("#"):
            yield line.rpartition(" ")[0]


def metric_names(page: str) -> Iterator[str]:
    for line in page.splitlines():
        if not line.startswith("# HELP"):
            yield line if line.startswith("#") else re.sub(r'="[^"]*"| \S+$', "", line)


def is_description(request: Request, reply: Reply) -> bool:
    """Whether the reply is about the daemon itself, and so grows from release to release."""
    is_page = request.path in ("/", "/metrics", "/openapi.json") or "/viewer/" in request.path
    return is_page and reply.status == 200


def body_lines(request: Request, reply: Reply, names_only: bool) -> list[str]:
    text = DETAIL.sub(rb'\1"..."', reply.body).decode(errors="surrogateescape")
    if not text or not is_description(request, reply):
        return text.split("\n")
    if request.path == "/openapi.json":
        document = json.loads(text)
        return sorted(openapi_names(document) if names_only else openapi_lines(document))
    if request.path == "/metrics":
        return sorted(metric_names(text) if names_only else metric_lines(text))
    return [] if names_only else text.split("\n")


def lines(request: Request, reply: Reply, names_only: bool = False) -> list[str]:
    """`names_only` keeps of a description only the names, which a later release must still have."""
    length_varies = (
        reply.status != 200 or is_description(request, reply) or DETAIL.search(reply.body)
    )
    masked = ("Date: ", "Content-Length: ") if length_varies else ("Date: ",)
    head = [line.partition(" ")[0] if line.startswith(masked) else line for line in reply.head]
    return head + body_lines(request, reply, names_only)


def without_new_cors_names(later: list[str], earlier: list[str]) -> list[str]:
    """A later release may let pages send and read more headers, but no fewer."""

    def reduced(line: str) -> str:
        if not line.startswith(CORS_LISTS):
            return line
        header, _, names = line.partition(" ")
        old = next((each for each in earlier if each.startswith(header)), "")
        known = old.partition(" ")[2].split(", ")
        return f"{header} {', '.join(name for name in names.split(', ') if name in known)}"

    return [reduced(line) for line in later]


def without_new_charset(later: list[str], earlier: list[str]) -> list[str]:
    """A later release may say that a body is in UTF-8, as it always was."""

    def reduced(line: str) -> str:
        bare = line.removesuffix("; charset=utf-8")
        return bare if line.startswith("Content-Type: ") and bare in earlier else line

    return [reduced(line) for line in later]


def gains_length(earlier: Reply, later: Reply) -> bool:
    """A later release may give the length of a body that used to end with its connection."""
    was_framed = earlier.header("Content-Length") or earlier.header("Transfer-Encoding")
    return not was_framed and bool(later.header("Content-Length"))


def without_framing(reply_lines: list[str]) -> list[str]:
    return [line for line in reply_lines if not line.startswith(("Content-Length:", "Connection:"))]
