"""Relays one daemon's connections to the database servers, each piece after a random delay.

    relay.py SEED MAX_DELAY_SECONDS PORT...

It prints its own port for each. SIGUSR1 cuts the link, and SIGUSR2 mends it. After SIGHUP it
refuses connections to the first server, as one that is down does. It is a process of its own so
that SIGSTOP hangs the link, and so that the clients' threads do not slow it.
"""

import asyncio
import random
import signal
import socket
import sys
from contextlib import suppress
from functools import partial

HOST = "127.0.0.1"


class Relay:
    def __init__(self, seed: str, max_delay_seconds: float) -> None:
        self.random = random.Random(seed)
        self.max_delay_seconds = max_delay_seconds
        self.writers: set[asyncio.StreamWriter] = set()
        self.is_cut = False

    async def forward(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.writers.add(writer)
        with suppress(OSError):
            while not self.is_cut and (piece := await reader.read(1 << 20)):
                await asyncio.sleep(self.max_delay_seconds * self.random.random() ** 4)
                writer.write(piece)
                await writer.drain()
        self.writers.remove(writer)
        writer.close()

    async def serve(
        self, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            replies, requests = await asyncio.open_connection(HOST, port)
        except OSError:
            writer.close()
            return
        await asyncio.gather(self.forward(reader, requests), self.forward(replies, writer))

    def cut(self) -> None:
        self.is_cut = True
        for writer in self.writers:
            writer.transport.abort()
        print("cut", flush=True)

    def mend(self) -> None:
        self.is_cut = False


async def main(seed: str, max_delay_seconds: str, *ports: str) -> None:
    relay = Relay(seed, float(max_delay_seconds))
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, relay.cut)
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR2, relay.mend)
    is_first_down = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, is_first_down.set)
    servers = [await asyncio.start_server(partial(relay.serve, int(p)), HOST, 0) for p in ports]
    addresses = [server.sockets[0].getsockname() for server in servers]
    print(*(port for _, port in addresses), "ready", flush=True)

    await is_first_down.wait()
    servers[0].close()
    # A socket that does not listen keeps the port from any other program.
    with socket.socket() as placeholder:
        placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        placeholder.bind(addresses[0])
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
