#!/bin/sh
# PostgreSQL for tests, in a scratch folder and on free loopback ports.
#
#   postgres.sh with COMMAND...   runs it with $TEST_POSTGRES, the URL of a new primary, and then
#                                 stops every server and removes the folder, however it ends
#
# That command can call this script as $TEST_POSTGRES_SCRIPT:
#
#   postgres.sh add-standby       starts a new copy of the primary, and prints its port
#   postgres.sh start|stop|crash|promote primary|standby
#   postgres.sh dump              prints a backup of the store
#   postgres.sh restore FILE      puts such a backup, which may be gzipped, in the store's place
#   postgres.sh back-up           makes a base backup of the primary
#   postgres.sh go-back           puts that backup in the place of the primary, which it stops
#   postgres.sh recover           has the stopped primary start a new timeline
#   postgres.sh pool PORT LINE... becomes a PgBouncer before the primary, with those settings
set -eu

bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)

# PostgreSQL refuses to run as root.
as_owner() (
    cd "$folder"
    if [ "$(id -u)" = 0 ]; then
        exec setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
    fi
    exec "$@"
)

control() {
    server=$1
    shift
    as_owner "$bin/pg_ctl" --silent --pgdata="$server" --log="$server.log" "$@"
}

# Below the ports that the kernel hands out, so that one stays free while its server is down.
start_on_free_port() {
    for _ in 1 2 3 4 5; do
        port=$(shuf -i 20000-25999 -n 1)
        echo "port = $port" >>"$folder/$1/postgresql.conf"
        if control "$1" start 2>/dev/null; then
            echo "$port"
            return
        fi
    done
    cat "$folder/$1.log" >&2
    return 1
}

# A crash of the server leaves the page cache intact, so it needs no fsync to survive one. Tests
# connect often, and SCRAM is slow by design.
create_primary() {
    echo "$1" >"$folder/password"
    if [ "$(id -u)" = 0 ]; then
        chown -R nobody "$folder"
    fi
    as_owner "$bin/initdb" --no-sync --no-locale --encoding=UTF8 --auth=md5 \
        --username=tester --pwfile=password primary >/dev/null
    cat >>"$folder/primary/postgresql.conf" <<SETTINGS
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
shared_buffers = 32MB
fsync = off
wal_keep_size = 256MB
SETTINGS
}

# It has PgBouncer's defaults, and a certificate in case the settings ask for TLS. It dies with its
# parent, which a change of user would undo.
become_pooler() {
    cd "$folder"
    primary=${TEST_POSTGRES##*:}
    echo "\"tester\" \"$(cat password)\"" >pooler.users
    as_owner openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pooler \
        -keyout pooler.key -out pooler.pem 2>/dev/null
    cat >pooler.ini <<SETTINGS
[databases]
postgres = host=127.0.0.1 port=${primary%/*}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $1
unix_socket_dir =
auth_file = pooler.users
client_tls_key_file = pooler.key
client_tls_cert_file = pooler.pem
SETTINGS
    shift
    printf '%s\n' "$@" >>pooler.ini
    set -- /usr/sbin/pgbouncer pooler.ini
    if [ "$(id -u)" = 0 ]; then
        set -- --reuid=nobody --regid=nogroup --clear-groups "$@"
    fi
    exec setpriv --pdeathsig=KILL "$@"
}

clean_up() {
    for name in standby primary; do
        if [ -e "$folder/$name/postmaster.pid" ]; then
            # A test that failed may have left it frozen.
            kill -CONT "$(head -n 1 "$folder/$name/postmaster.pid")" || true
            control "$name" stop --mode=immediate || true
        fi
    done
    rm -rf "$folder"
}

run_with_primary() {
    folder=$(mktemp -d "${TMPDIR:-/tmp}/aabbd-postgres-XXXXXX")
    trap clean_up EXIT
    trap 'exit 1' HUP INT PIPE TERM
    password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' ')
    create_primary "$password"
    port=$(start_on_free_port primary)
    TEST_POSTGRES="postgresql://tester:$password@127.0.0.1:$port/postgres" \
        TEST_POSTGRES_FOLDER=$folder TEST_POSTGRES_SCRIPT=$(realpath "$0") "$@"
}

folder=${TEST_POSTGRES_FOLDER:-}
case ${1:-} in
with)
    shift
    run_with_primary "$@"
    ;;
add-standby)
    control standby stop --mode=immediate 2>/dev/null || true
    rm -rf "$folder/standby"
    as_owner "$bin/pg_basebackup" --dbname="$TEST_POSTGRES" --pgdata=standby --no-sync \
        --checkpoint=fast --write-recovery-conf
    start_on_free_port standby
    ;;
dump) "$bin/pg_dump" --schema aabbd --no-owner "$TEST_POSTGRES" ;;
restore)
    gzip -dcf "$2" | "$bin/psql" --no-psqlrc --quiet --set ON_ERROR_STOP=1 --single-transaction \
        --command 'DROP SCHEMA IF EXISTS aabbd CASCADE' --file - "$TEST_POSTGRES"
    ;;
back-up)
    as_owner "$bin/pg_basebackup" --dbname="$TEST_POSTGRES" --pgdata=backup --no-sync \
        --checkpoint=fast
    ;;
go-back)
    control primary stop --mode=immediate
    rm -r "$folder/primary"
    mv "$folder/backup" "$folder/primary"
    ;;
recover)
    echo "restore_command = 'false'" >>"$folder/primary/postgresql.conf"
    as_owner touch primary/recovery.signal
    ;;
pool)
    shift
    become_pooler "$@"
    ;;
start | stop | promote) control "$2" "$1" ;;
crash) control "$2" stop --mode=immediate ;;
*)
    echo "usage: $0 with COMMAND..." >&2
    exit 2
    ;;
esac
