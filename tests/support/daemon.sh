# shellcheck shell=sh
# Starts a daemon for a shell script, one at a time. Source this file, and call daemon_kill from the
# script's EXIT trap. Any failure ends the script with the daemon's log.

daemon_pid=
daemon_log=

daemon_fail() {
    echo "$0: the daemon $1. Its log:" >&2
    cat "$daemon_log" >&2
    exit 1
}

# daemon_start AABBD [FLAG...]: returns once it listens, on a free port of loopback, at $daemon_url.
daemon_start() {
    daemon_log=$(mktemp)
    # With no environment, so that no AABBD_ variable points it at real data.
    env -i "$@" --listen 127.0.0.1:0 2>"$daemon_log" &
    daemon_pid=$!
    for _ in $(seq 600); do
        daemon_url=$(sed -n 's/.* listening on //p' "$daemon_log")
        [ -z "$daemon_url" ] || return 0
        kill -0 "$daemon_pid" 2>/dev/null || break
        sleep 0.1
    done
    daemon_fail 'did not start'
}

# daemon_curl PATH [ARGUMENT...]
daemon_curl() (
    path=$1
    shift
    curl --silent --show-error --noproxy '*' --max-time 60 "$@" "$daemon_url$path"
)

# Sends SIGTERM, and requires a clean exit.
daemon_stop() {
    kill "$daemon_pid"
    wait "$daemon_pid" || daemon_fail 'did not stop cleanly'
    daemon_pid=
    rm "$daemon_log"
}

# Sends SIGKILL and waits, if a daemon is running.
daemon_kill() {
    [ -n "$daemon_pid" ] || return 0
    { kill -KILL "$daemon_pid" && wait "$daemon_pid"; } 2>/dev/null || true
    daemon_pid=
    rm "$daemon_log"
}
