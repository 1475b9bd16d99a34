"""Every member added to every body, and every replacement for each member that a body has.

The other scenarios damage bodies at random. This one leaves the outermost members of no route to
chance, since they are what differs from one op to the next.
"""

from collections.abc import Callable, Iterator
from functools import partial

from .. import bodies
from ..client import Client
from ..document import Json
from ..mutator import Node, nodes, replaced, with_member_added, with_value_replaced
from ..values import Values

# So many valid bodies have each member between them.
SAMPLES = 60
LISTS_OF_OBJECTS = ("items", "moves")


def is_outermost(node: Node) -> bool:
    return len(node.path) <= 1 or (node.path[0] in LISTS_OF_OBJECTS and len(node.path) <= 3)


def additions(v: Values, make: Callable[[], Json]) -> Iterator[Json]:
    """Each to a new body, so that they meet various other members."""
    for name in with_member_added({}, v.state):
        added = with_member_added(make(), v.state)
        if name in added:
            yield added[name]


def variations(v: Values, make: Callable[[], Json]) -> Iterator[Json]:
    seen: set[tuple[int, str]] = set()
    for _ in range(SAMPLES):
        body = make()
        for node in filter(is_outermost, nodes(body)):
            if (len(node.path), node.name) not in seen:
                seen.add((len(node.path), node.name))
                changes = with_value_replaced(node, v.state)
                if len(node.path) == 2:
                    changes |= with_member_added(node.value, v.state)
                yield from (replaced(body, node.path, new) for new in changes.values())
    yield from additions(v, make)


def run(client: Client) -> None:
    with client.session.running():
        for op, make in bodies.OPS.items():
            with client.filled_set() as v:
                for body in variations(v, partial(make, v)):
                    client.change(v, "POST", op, body)
                for step in additions(v, partial(bodies.batch_step, v, op)):
                    client.change(v, "POST", "batch", {"ops": [step]})
        with client.filled_set() as v:
            for body in variations(v, partial(bodies.batch, v, [])):
                client.change(v, "POST", "batch", body)
            for op in bodies.WATCHES:
                for body in additions(v, partial(bodies.watch, v, op)):
                    client.call("POST", "/v1/sets/main/watch", body)
            for name in bodies.FORMULAS:
                for body in variations(v, partial(bodies.formula, v, name)):
                    client.call("POST", f"/v1/box/{name}", body)
            for body in variations(v, partial(bodies.set_options, v)):
                client.call("PUT", "/v1/sets/main", body)
