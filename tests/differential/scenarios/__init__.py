"""Each scenario starts the daemons, and leaves no set behind."""

from collections.abc import Callable

from ..client import Client
from . import (
    access,
    bulk,
    large_set,
    lifetime,
    limits,
    members,
    ops,
    protocol,
    rules,
    sets,
    watches,
)

SCENARIOS: dict[str, Callable[[Client], None]] = {
    "calculator": ops.calculator,
    "ops": ops.alone,
    "rows": ops.rows,
    "batches": ops.in_batches,
    "members": members.run,
    "rules": rules.run,
    "walks": ops.walks,
    "matches": ops.matches,
    "sets": sets.sets,
    "items": sets.items,
    "conditions": sets.conditions,
    "bulk": bulk.run,
    "watches": watches.run,
    "large_set": large_set.run,
    "restart": lifetime.restart,
    "expiry": lifetime.expiry,
    "limits": limits.run,
    "access": access.run,
    "protocol": protocol.run,
}
