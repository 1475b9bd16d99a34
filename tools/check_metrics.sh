#!/bin/sh
# Starts a daemon, gives it work and errors to count, and has promtool check its /metrics.
#
#   check_metrics.sh PATH_TO_AABBD
set -eu
# shellcheck source=tests/support/daemon.sh
. "$(dirname "$0")/../tests/support/daemon.sh"

folder=$(mktemp -d)
trap 'daemon_kill; rm -rf "$folder"' EXIT
daemon_start "$1" --data "$folder/data"

{
    daemon_curl /v1/sets/s/boxes --fail -d '{"id":"a","min":[0,0,0],"max":[1,1,1]}'
    daemon_curl /v1/sets/s/nearest --fail -d '{"point":[0,0,0]}'
    daemon_curl /v1/sets/s/nearest -d '{}'
    daemon_curl /nowhere
} >/dev/null

# Through a file, since a pipe would hide a failed request and promtool passes an empty page.
daemon_curl /metrics --fail >"$folder/metrics"
daemon_stop
promtool check metrics <"$folder/metrics"
echo "promtool accepts all $(grep -c '^aabbd_' "$folder/metrics") series"
