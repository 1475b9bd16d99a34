"""A contender that runs in Node.js, as a child process. tick.mjs is the other end."""

import base64
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..load.processes import as_client
from ..support.processes import ENVIRONMENT, Failure
from .context import Context
from .scene import Arrays
from .turns import Answer


def as_line(arrays: Arrays) -> bytes:
    encoded = {name: base64.b64encode(array.tobytes()).decode() for name, array in arrays.items()}
    return json.dumps(encoded).encode() + b"\n"


def start(context: Context, *arguments: object) -> Callable[[Arrays], Answer]:
    command = as_client(["node", Path(__file__).with_name("tick.mjs"), *arguments])
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=ENVIRONMENT)
    context.cleanup.enter_context(process)
    context.cleanup.callback(process.kill)

    def exchange(arrays: Arrays) -> bytes:
        assert process.stdin and process.stdout
        process.stdin.write(as_line(arrays))
        process.stdin.flush()
        line = process.stdout.readline()
        if not line:
            raise Failure(f"node ended with status {process.wait()}")
        return line

    def answer(ticks: Arrays) -> Answer:
        reply, count = json.loads(exchange(ticks)), len(ticks["id"])
        hits = {
            name: np.frombuffer(base64.b64decode(reply[name]), dtype).reshape(count, -1)
            for name, dtype in (("id", "i4"), ("t", "f8"))
        }
        return Answer(hits, reply["seconds"], reply["callerSeconds"])

    exchange({"centers": context.scene.centers, "halves": context.scene.halves})
    return answer
