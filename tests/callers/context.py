"""What a row is given: the scene, and daemons that end with the row."""

import json
import tempfile
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from packed import Client

from ..load.processes import SERVER_CORE
from ..support import daemon
from .scene import Array, Scene


class Daemon(NamedTuple):
    url: str
    client: Client
    pid: int

    def load(self, boxes: Array) -> None:
        """They replace the content of the set "world"."""
        items = [{"id": i, "min": box[:3], "max": box[3:]} for i, box in enumerate(boxes.tolist())]
        self.client.request("PUT", "/v1/sets/world/boxes", json.dumps(items).encode())


@dataclass
class Context:
    binary: Path
    peers: Path | None
    uses_tcp: bool
    scene: Scene
    cleanup: ExitStack

    def start_daemon(self, cores: str = str(SERVER_CORE)) -> Daemon:
        """It has the scene as the set "world"."""
        folder = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="aabbd-")))
        socket = f"unix:{folder}/socket"
        flags = ["--memory", *([] if self.uses_tcp else ["--listen", socket])]
        command = ["taskset", "-c", cores, self.binary, *flags]
        server, port = self.cleanup.enter_context(daemon.running(command, folder))
        url = f"http://127.0.0.1:{port}" if self.uses_tcp else socket
        started = Daemon(url, Client(url), server.process.pid)
        self.cleanup.enter_context(closing(started.client.connection))
        started.load(self.scene.boxes())
        return started
