#!/bin/sh
# The Debian packages that aabbd needs, by purpose, for the Makefile, the Dockerfile and CI.
#
#   packages.sh require PURPOSE...   fails if any is missing, and says how to get it
#   packages.sh install PURPOSE...   installs those that are missing
#   packages.sh python MODULE        prints the path of a Python that has the module
set -eu

# A row is a purpose, a package, and how to find what it provides. Looking for the thing rather than
# the package also accepts a library from another package, another system or a source build.
table() {
    cat <<TABLE
build    make                  program  make
build    gcc                   program  ${CC:-cc}
build    g++                   program  ${CXX:-g++}
build    pkgconf               program  $pkg_config
build    libuv1-dev            module   libuv
build    libcjson-dev          module   libcjson
build    zlib1g-dev            module   zlib
build    libsqlite3-dev        module   sqlite3
build    libpq-dev             module   libpq
build    $(llhttp_row)
import   libassimp-dev         module   assimp
import   libdraco-dev          module   draco
import   libglib2.0-dev        module   glib-2.0
import   libmeshoptimizer-dev  header   meshoptimizer.h
import   libminizip-dev        module   minizip
import   libpugixml-dev        module   pugixml
test     check                 module   check
test     libcurl4-openssl-dev  module   libcurl
test     curl                  program  curl
cluster  postgresql            file     /usr/lib/postgresql/*/bin/initdb
cluster  haproxy               file     /usr/sbin/haproxy
cluster  pgbouncer             file     /usr/sbin/pgbouncer
cluster  jq                    program  jq
cluster  openssl               program  openssl
cluster  util-linux            program  setpriv
bench    libembree-dev         header   embree[34]/rtcore.h
bench    libboost-dev          header   boost/geometry.hpp
bench    libbullet-dev         module   bullet
load     python3               program  python3
load     util-linux            program  setpriv
load     curl                  program  curl
load     wrk                   program  wrk
load     nginx-light           file     /usr/sbin/nginx
load     redis-server          program  redis-server
load     postgresql            file     /usr/lib/postgresql/*/bin/initdb
load     postgresql-postgis    file     /usr/share/postgresql/*/extension/postgis.control
compare  python3               program  python3
compare  util-linux            program  setpriv
compare  git                   program  git
fuzz     clang                 program  clang
fuzz     libclang-rt-dev       clang    libclang_rt.fuzzer-$(uname -m).a
lint     clang-format          program  clang-format
lint     clang-tidy            program  clang-tidy
lint     shellcheck            program  shellcheck
lint     python3               program  python3
lint     flake8                program  flake8
lint     mypy                  program  mypy
lint     python3-numpy         python   numpy
lint     lua-check             program  luacheck
npm      nodejs                program  node
npm      npm                   program  npm
viewer   nodejs                program  node
viewer   chromium              program  chromium
viewer   curl                  program  curl
viewer   nginx-light           file     /usr/sbin/nginx
examples nodejs                program  node
examples python3               program  python3
examples python3-numpy         python   numpy
nginx    nodejs                program  node
nginx    nginx-light           file     /usr/sbin/nginx
callers  nodejs                program  node
callers  util-linux            program  setpriv
deb      dpkg-dev              program  dpkg-shlibdeps
tryout   git                   program  git
tryout   curl                  program  curl
tryout   groff-base            program  groff
metrics  prometheus            program  promtool
metrics  curl                  program  curl
image    libuv1t64             library  libuv.so
image    libcjson1             library  libcjson.so
image    libllhttp9.2          library  libllhttp.so
image    libsqlite3-0          library  libsqlite3.so
image    libpq5                library  libpq.so
TABLE
}

# Debian 12 has no llhttp library, only its generated sources.
llhttp_row() {
    if grep -Eqs '^(12|bookworm)' /etc/debian_version && ! is_present module libllhttp; then
        echo "node-llhttp file /usr/share/llhttp/llhttp.c"
    else
        echo "libllhttp-dev module libllhttp"
    fi
}

matches_a_file() {
    # shellcheck disable=SC2086 # a pattern, for paths that hold a version
    ls -d $1
}

# Debian's modules are for its own Python, which need not be the first on the path.
python_with() {
    for python in python3 /usr/bin/python3; do
        "$python" -c "import $1" 2>/dev/null && command -v "$python" && return
    done
}

is_present() {
    case $1 in
    program) command -v "${2%% *}" ;;
    module) "$pkg_config" --exists "$2" ;;
    header) find /usr/include /usr/local/include -maxdepth 2 -path "*/$2" | grep -q . ;;
    library) ldconfig -p | grep -qF "$2" ;;
    python) python_with "$2" ;;
    file) matches_a_file "$2" ;;
    clang) test -e "$(clang -print-file-name="$2")" ;;
    esac >/dev/null 2>&1
}

missing_for() {
    table | while read -r purpose package kind name; do
        case " $* " in
        *" $purpose "*) is_present "$kind" "$name" || printf ' %s' "$package" ;;
        esac
    done
}

refuse() {
    echo "Missing packages:$missing" >&2
    echo "On Debian, install them with:" >&2
    echo "  ${sudo:+sudo }apt-get update && ${sudo:+sudo }apt-get install --no-install-recommends$missing" >&2
    exit 1
}

install_missing() {
    if ! is_present program apt-get || ! is_present program "${sudo:-env}"; then
        refuse
    fi
    echo "Installing missing packages${sudo:+ with sudo}:$missing" >&2
    # One unreachable source fails the update, though the packages may all come from the others.
    $sudo apt-get update -q || true
    # shellcheck disable=SC2086 # one word for each package
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $missing
}

pkg_config=${PKG_CONFIG:-pkg-config}
sudo=$([ "$(id -u)" = 0 ] || echo sudo)

case ${1:-} in
require) remedy=refuse ;;
install) remedy=install_missing ;;
python)
    python_with "$2"
    exit
    ;;
*)
    echo "usage: $0 require|install PURPOSE..., or $0 python MODULE" >&2
    exit 2
    ;;
esac
shift

for purpose; do
    if ! table | grep -q "^$purpose "; then
        echo "$0: no packages are listed for \"$purpose\"" >&2
        exit 2
    fi
done

missing=$(missing_for "$@")
if [ -n "$missing" ]; then
    $remedy
fi
