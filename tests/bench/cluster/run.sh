#!/bin/sh
# run.sh BENCHMARK [ARGUMENT...], under `tests/cluster/postgres.sh with`.
set -eu

sql() {
    psql --no-psqlrc --quiet --no-align --tuples-only --command="$1" "$TEST_POSTGRES"
}

# The tests' database skips its syncs, which are most of what a commit costs.
sql 'ALTER SYSTEM SET fsync = on'
sql 'SELECT pg_reload_conf()' >/dev/null
if [ "$(sql 'SHOW fsync')" != on ]; then
    echo "$0: the database does not sync" >&2
    exit 1
fi

exec "$@"
