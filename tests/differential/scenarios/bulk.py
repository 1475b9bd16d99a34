"""Bulk bodies, in each layout and with each kind of fault."""

from dataclasses import replace

from ..client import Client, gzipped
from ..document import Json
from ..values import IDS, Values
from ..wire import Request

TARGET = "/v1/sets/main/boxes"
ITEM = b'{"id":"a","min":[0,0,0],"max":[1,1,1]}'
ODD_BODIES = (
    *(b"", b" \n", b"[]", b"[][]\n[]", b"null", b"7", b"[7]", b"[[]]", b"[", b"]", b"{}", b"\xff"),
    *(ITEM + b"\n" + ITEM, ITEM + b",", b"[%s,]" % ITEM, b"[%s %s]" % (ITEM, ITEM), ITEM[:-1]),
    *(b"\n\n" + ITEM.replace(b",", b",\n") + b"\nx", ITEM.decode().encode("utf-16")),
    b'{"items":[%s]}' % ITEM,
    ITEM[:-1] + b" " * 65_536 + b"}",
)


def laid_out(client: Client, v: Values, items: list[Json]) -> bytes:
    """The items alone or in arrays, with any separators."""
    parts = [v.pick(b"", b"", b"\xef\xbb\xbf")]
    while items:
        count = v.pick(1, 1, 2, 5)
        texts, items = list(map(client.speller.encode, items[:count])), items[count:]
        is_alone = count == 1 and v.flag()
        parts += [texts[0] if is_alone else b"[%s]" % v.pick(b",", b",\n  ").join(texts)]
        parts += [v.pick(b"\n", b"\n", b"\r\n", b"\n\n", b"", b" ")]
    return b"".join(parts)


def upload(client: Client, v: Values, is_damaged: bool) -> None:
    items = [v.item(each) for each in client.random.sample(IDS, client.random.randint(1, 8))]
    if is_damaged:
        index = client.random.randrange(len(items))
        items[index] = client.mutator.damage("item", items[index], v.state)
    request = Request(v.pick("PUT", "POST"), TARGET, laid_out(client, v, items))
    request = gzipped(request) if v.chance(0.2) else request
    if client.session.send(replace(request, chunk_bytes=v.pick(0, 0, 7, 300))).status == 200:
        client.refresh(v.state)


def broken_gzip(client: Client, target: str, body: bytes) -> None:
    request = gzipped(Request("POST", target, body))
    whole = request.body
    for broken in (body, whole[:-5], whole[:-8] + bytes(8), whole + b"junk", whole + whole, b""):
        client.session.send(replace(request, body=broken))
    for encoding in ("identity", "br", "GZIP"):
        client.send("POST", target, whole, {"Content-Encoding": encoding})


def run(client: Client) -> None:
    with client.session.running():
        for method in ("PUT", "POST"):
            client.session.clock.advance()
            client.send(method, TARGET, ITEM)
            client.send("DELETE", "/v1/sets/main")
        with client.filled_set() as v:
            for body in ODD_BODIES:
                client.send(v.pick("PUT", "POST"), TARGET, body)
                client.refresh(v.state)
            broken_gzip(client, TARGET, ITEM)
            broken_gzip(client, "/v1/sets/main/hull", b"{}")
            for number in range(40 * client.rounds):
                upload(client, v, is_damaged=number % 4 > 0)
            client.send("PUT", TARGET, client.send("GET", TARGET).body)
            client.refresh(v.state)
