"""Three daemons, each with a relay to the PostgreSQL that tests/cluster/postgres.sh has started."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

from ..support.daemon import running
from ..support.processes import Failure, Server, await_true, serving

# Links of unequal speed leave one daemon behind another for long enough that a client can see it.
MAX_DELAY_SECONDS = (0, 0.004, 0.03)
SANITIZER_OPTIONS = {"TSAN_OPTIONS": "halt_on_error=1", "UBSAN_OPTIONS": "halt_on_error=1"}


def output_of(*command: str) -> str:
    finished = subprocess.run(command, capture_output=True, text=True)
    if finished.returncode != 0:
        raise Failure(f"{command[0]} failed: {finished.stderr}")
    return finished.stdout.strip()


class Database:
    def __init__(self) -> None:
        self.url = os.environ["TEST_POSTGRES"]
        self.ports = [str(urlsplit(self.url).port)]

    def do(self, *command: str) -> str:
        return output_of("sh", os.environ["TEST_POSTGRES_SCRIPT"], *command)

    def sql(self, statement: str) -> str:
        """Runs it on the first primary."""
        return output_of("psql", "--no-psqlrc", "-At", "--command", statement, self.url)

    def await_standby(self, condition: str) -> None:
        query = f"SELECT {condition} FROM pg_stat_replication"
        await_true(lambda: self.sql(query) == "t", f"a standby with {condition}")

    def add_standby(self, is_synchronous: bool) -> None:
        self.ports.append(self.do("add-standby"))
        if is_synchronous:
            self.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
            self.sql("SELECT pg_reload_conf()")
            self.await_standby("sync_state = 'sync'")
            # It is the checkpointer that tells the other processes of the change.
            self.sql("CHECKPOINT")

    def url_through(self, ports: list[str]) -> str:
        parts = urlsplit(self.url)
        hosts = ",".join(f"127.0.0.1:{port}" for port in ports)
        return parts._replace(netloc=f"{parts.username}:{parts.password}@{hosts}").geturl()


class Member:
    """A daemon with its relay. Clients may read `port` on any thread, and it is None while the
    daemon is down. All else is for the main thread, with which its children end."""

    def __init__(self, binary: Path, folder: Path, relay: Server, url: str) -> None:
        self.binary = binary
        self.folder = folder
        self.relay = relay
        self.variables = {"AABBD_POSTGRES": url, "AABBD_THREADS": "2", **SANITIZER_OPTIONS}
        self.lifetime = ExitStack()
        self.port: int | None = None
        self.start_count = 0

    def start(self) -> None:
        self.start_count += 1
        folder = self.folder / f"start-{self.start_count}"
        folder.mkdir()
        daemon = running([self.binary], folder, self.variables)
        self.server, self.port = self.lifetime.enter_context(daemon)

    def stop(self) -> None:
        """Fails unless the daemon was running, and stops cleanly."""
        self.port = None
        self.lifetime.close()

    def kill(self) -> None:
        self.server.require_alive()
        self.port = None
        self.server.process.kill()
        self.server.process.wait()
        with suppress(Failure):
            self.lifetime.close()

    def cut_link(self) -> None:
        cuts = self.relay.log.read_text().count("cut\n")
        self.relay.process.send_signal(signal.SIGUSR1)
        self.relay.await_condition(
            lambda: self.relay.log.read_text().count("cut\n") > cuts, "to cut the link"
        )


def start_members(
    stack: ExitStack, binary: Path, database: Database, scratch: Path, seed: str
) -> list[Member]:
    members = []
    for number, delay in enumerate(MAX_DELAY_SECONDS):
        folder = scratch / f"daemon-{number}"
        folder.mkdir()
        script = Path(__file__).with_name("relay.py")
        command = [sys.executable, "-I", script, f"{seed} {number}", delay, *database.ports]
        relay = stack.enter_context(serving("relay", command, folder, signal.SIGKILL))
        relay.await_log("ready")
        ports = relay.log.read_text().split()[: len(database.ports)]
        member = Member(binary, folder, relay, database.url_through(ports))
        stack.callback(member.stop)
        member.start()
        members.append(member)
    return members
