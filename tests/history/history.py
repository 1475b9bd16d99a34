"""What a run records: each request with its reply, and each fault.

The writes to a set are numbered, and each adds a box that no other names. So a set's content is
the writes that it has had, which is kept as an integer with a bit for each.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from enum import Enum

DAEMONS = range(3)

OK = "ok"
NO_REPLY = "no_reply"
# A write found its own box in the set, so an earlier attempt was applied and its key forgotten.
REPEATED = "repeated"
ACKNOWLEDGED = (OK, "reply_gone")
UNDECIDED = (NO_REPLY, "outcome_unknown")
UNANSWERED = (*UNDECIDED, "unavailable")


def content_of(writes: Iterable[int]) -> int:
    content = 0
    for write in writes:
        content |= 1 << write
    return content


def writes_in(content: int) -> list[int]:
    return [write for write in range(content.bit_length()) if content >> write & 1]


def summary_of(content: int) -> str:
    writes = writes_in(content)
    return str(writes) if len(writes) <= 6 else f"{len(writes)} writes, ending {writes[-4:]}"


@dataclass(eq=False)
class Request:
    """One attempt, or one event of a watch, of the kind "event". Times are in seconds."""

    kind: str
    set_name: str
    daemon: int
    began: float = 0
    ended: float = 0

    write: int | None = None
    is_keyed: bool = False
    if_revision: int | None = None
    min_revision: int | None = None
    needs: int | None = None  # a write that `expect` requires the set to have
    forbids: int | None = None  # or to lack
    source: str | None = None  # the set in `also` or `from`

    outcome: str = NO_REPLY  # or an error's code
    detail: str | None = None
    revision: int | None = None
    content: int | None = None
    copy: int | None = None  # what the set holds of its last merge's source
    source_content: int | None = None

    @property
    def is_acknowledged(self) -> bool:
        return self.write is not None and self.outcome in ACKNOWLEDGED

    def __str__(self) -> str:
        parts = [f"{self.began:.4f}-{self.ended:.4f} daemon {self.daemon}"]
        parts += [self.kind, self.set_name]
        for member in fields(self)[5:]:
            value = getattr(self, member.name)
            if value is not None and value is not False:
                is_content = member.name in ("content", "copy", "source_content")
                parts.append(f"{member.name}={summary_of(value) if is_content else value}")
        return " ".join(parts)


class FaultKind(Enum):
    RESTART = "clean restart"
    KILL = "kill"
    FREEZE = "freeze"
    CUT = "cut link"
    HANG = "hung link"
    SYNCHRONOUS_FAILOVER = "synchronous failover"
    ASYNCHRONOUS_FAILOVER = "asynchronous failover"


@dataclass
class Fault:
    kind: FaultKind
    daemon: int | None  # None for a failover
    began: float
    struck: float  # by now it had taken effect; in a failover, the old primary was down
    recovered: float  # by now it was over, and its daemons could write again

    def __str__(self) -> str:
        target = "" if self.daemon is None else f" of daemon {self.daemon}"
        times = f"{self.began:.4f}-{self.recovered:.4f}"
        return f"{times} {self.kind.value}{target}, in effect from {self.struck:.4f}"


@dataclass
class History:
    is_durable: dict[str, bool]  # for each set
    requests: list[Request] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def __str__(self) -> str:
        entries: list[Request | Fault] = [*self.requests, *self.faults]
        return "".join(f"{entry}\n" for entry in sorted(entries, key=lambda each: each.began))
