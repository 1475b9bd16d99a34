"""PostGIS at its best: n-D GiST indexes in memory, statements planned once, binary parameters.

A box is stored as its diagonal, the smallest geometry with those bounds. PostGIS would measure a
distance to that line, so the nearest is sought among the boxes' centers, by both contenders.
"""

import signal
import struct
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...support.processes import Failure
from ..processes import free_port, give_to_nobody, run, serving
from ..world import Box, Vector, box_id, center_of

MEETING = "SELECT id FROM boxes WHERE shape &&& $1"
NEAREST = "SELECT id FROM centers ORDER BY shape <<->> $1 LIMIT 1"

SETTINGS = [
    "listen_addresses=127.0.0.1",
    "shared_buffers=256MB",
    "fsync=off",
    "autovacuum=off",
    "jit=off",
    "plan_cache_mode=force_generic_plan",
    "enable_bitmapscan=off",
    "random_page_cost=1",
    "max_parallel_workers_per_gather=0",
    "track_activities=off",
    "track_counts=off",
    "update_process_title=off",
]

# The owner comes in by a socket in a private folder. The port admits only a role that can read.
ACCESS = "local all owner trust\nhost postgres reader 127.0.0.1/32 trust\n"

TABLE = """
CREATE TABLE {name} (id text, shape geometry);
COPY {name} FROM STDIN;
{rows}\\.
CREATE INDEX {name}_index ON {name} USING gist (shape gist_geometry_ops_nd);
VACUUM (FREEZE, ANALYZE) {name};
GRANT SELECT ON {name} TO reader;
"""


def point(at: Vector) -> bytes:
    """In well-known binary, like the next."""
    return struct.pack("<BI3d", 1, 1001, *at)


def diagonal(box: Box) -> bytes:
    return struct.pack("<BII6d", 1, 1002, 2, *box.low, *box.high)


def message(kind: bytes, content: bytes = b"") -> bytes:
    return kind + struct.pack("!I", 4 + len(content)) + content


def preamble(statement: str) -> list[bytes]:
    """Logs in, and prepares the statement under the name q."""
    return [
        message(b"", struct.pack("!HH", 3, 0) + b"user\0reader\0database\0postgres\0\0"),
        message(b"P", b"q\0" + statement.encode() + b"\0" + struct.pack("!H", 0)) + message(b"S"),
    ]


def execute(shape: bytes) -> bytes:
    """Bind, with one parameter in binary; Execute; Sync."""
    parameters = struct.pack("!HHHI", 1, 1, 1, len(shape)) + shape + struct.pack("!H", 0)
    return (
        message(b"B", b"\0q\0" + parameters)
        + message(b"E", b"\0" + struct.pack("!I", 0))
        + message(b"S")
    )


def table(name: str, shapes: Iterator[bytes]) -> str:
    return TABLE.format(
        name=name, rows="".join(f"{box_id(i)}\t{shape.hex()}\n" for i, shape in enumerate(shapes))
    )


def fill(psql: Sequence[object], boxes: Sequence[Box]) -> None:
    run(
        psql,
        (
            "CREATE EXTENSION postgis; CREATE ROLE reader LOGIN;"
            + table("boxes", map(diagonal, boxes))
            + table("centers", map(point, map(center_of, boxes)))
            + "CHECKPOINT;"
        ).encode(),
    )
    for statement, index in ((MEETING, "boxes_index"), (NEAREST, "centers_index")):
        plan = run(
            psql, f"PREPARE q AS {statement}; EXPLAIN EXECUTE q('POINT(1 1 1)');".encode()
        ).decode()
        if f"Index Scan using {index}" not in plan or "Sort" in plan:
            raise Failure(f"PostGIS does not answer {statement} from its index:\n{plan}")


def programs() -> Path:
    """Debian keeps them off the path, by version."""
    found = list(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        raise Failure("there is no PostgreSQL server in /usr/lib/postgresql")
    return max(found, key=lambda initdb: float(initdb.parts[-3])).parent


@contextmanager
def start(boxes: Sequence[Box]) -> Iterator[int]:
    """Yields its port. It keeps out of the build folder, which "nobody" may be unable to reach."""
    with tempfile.TemporaryDirectory(prefix="aabbd-load-") as name:
        folder, port, tools = Path(name), free_port(), programs()
        give_to_nobody(folder)
        run(
            [tools / "initdb", "--no-sync", "--auth=reject", "--username=owner", folder / "data"],
            as_nobody=True,
        )
        (folder / "data/pg_hba.conf").write_text(ACCESS)
        command = [
            tools / "postgres",
            "-D",
            "data",
            "-k",
            folder,
            "-p",
            port,
            *(f"--{line}" for line in SETTINGS),
        ]
        with serving(command, folder, stop=signal.SIGINT, as_nobody=True) as server:
            server.await_log("ready to accept connections")
            fill(
                [
                    tools / "psql",
                    "-Xq",
                    "--set=ON_ERROR_STOP=1",
                    "-h",
                    folder,
                    "-p",
                    port,
                    "postgres",
                    "owner",
                ],
                boxes,
            )
            yield port
