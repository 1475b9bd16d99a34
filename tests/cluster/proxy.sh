#!/bin/sh
# The shipped haproxy.cfg, unchanged, for tests and benchmarks.
#
#   proxy.sh FOLDER LISTEN DAEMON_1 DAEMON_2 DAEMON_3 [HAPROXY_ARGUMENT...]
#
# Addresses are HOST:PORT. The script becomes HAProxy, so a signal to its process stops the proxy.
# Clients trust FOLDER/proxy.pem, which is made for 127.0.0.1 unless it is there, and can begin once
# https://LISTEN/readyz answers 200. $PROXY_CONFIGURATION names another file.
set -eu

if [ $# -lt 5 ]; then
    echo "usage: $0 FOLDER LISTEN DAEMON_1 DAEMON_2 DAEMON_3 [HAPROXY_ARGUMENT...]" >&2
    exit 2
fi
export PROXY_CERTIFICATE="$1/proxy.pem" PROXY_LISTEN="$2"
export PROXY_DAEMON_1="$3" PROXY_DAEMON_2="$4" PROXY_DAEMON_3="$5"
shift 5

if [ ! -e "$PROXY_CERTIFICATE" ]; then
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy \
        -addext subjectAltName=IP:127.0.0.1 -keyout "$PROXY_CERTIFICATE.key" -out "$PROXY_CERTIFICATE"
fi
shipped=$(dirname "$0")/../../deploy/cluster/haproxy.cfg
exec /usr/sbin/haproxy -db -f "${PROXY_CONFIGURATION:-$shipped}" "$@"
