#!/bin/sh
# Tries aabbd as a new user would: from the Debian package, and from a clone. Both go into a scratch
# folder, so nothing is installed on this machine and no service starts.
#
#   run.sh PACKAGE.deb      from the project's root
set -eu
# shellcheck source=tests/support/daemon.sh
. tests/support/daemon.sh

package=$(realpath "$1")
project=$PWD
scratch=$(mktemp -d)
trap 'daemon_kill; rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
cd "$scratch"
# A new user has none of the calling make's variables.
unset MAKEFLAGS MAKELEVEL BUILD SANITIZE WERROR PREFIX DESTDIR

strict='-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror'

fail() {
    echo "test-install: $*" >&2
    exit 1
}

expect() {
    case $1 in
    *"$2"*) ;;
    *) fail "expected $2, and got: $1" ;;
    esac
}

# The first block in docs/library.md that is fenced as the language $1.
block_of() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$project/docs/library.md" | sed '1d; /^```$/,$d'
}

check_serving() {
    daemon_start "$1/bin/aabbd" --data "$(mktemp -d -p .)"
    printf 'o ramp\nv 0 0 0\nv 4 0 0\nv 4 2 1\nf 1 2 3\n' >level.obj
    expect "$("$1/bin/aabb-import" level.obj | daemon_curl /v1/sets/level/boxes -T -)" '"count":1'
    expect "$(daemon_curl /v1/sets/level/nearest -d '{"point":[7,0,0]}')" '"id":"ramp","distance":3'
    daemon_stop
}

check_manuals() {
    for program in aabbd aabb-import; do
        gzip -cdf "$1/share/man/man1/$program".1* | groff -man -ww -Tascii -P-cbou >page 2>warnings
        [ ! -s warnings ] || fail "$program(1): $(cat warnings)"
        for flag in $("$1/bin/$program" --help | awk '/^  --/ { print $1 }'); do
            grep -Eq -- "^ +$flag( |\$)" page || fail "$program(1) lacks $flag"
        done
    done
}

# $1 is a root, and $2 the library's folder within it.
flags_of() {
    PKG_CONFIG_SYSROOT_DIR=$1 PKG_CONFIG_LIBDIR=$1$2/pkgconfig pkg-config --cflags --libs aabb
}

# shellcheck disable=SC2086 # lists of flags
check_example() {
    block_of c >example.c
    cc -std=c11 $strict example.c $1 -o example
    ./example >printed
    block_of text | diff - printed || fail "docs/library.md shows other output"
    cc -shared -fPIC -Wl,-z,defs,-z,text example.c -Wl,--whole-archive $1 -Wl,--no-whole-archive \
        -o plugin.so
}

# $1 is a prefix. Each header must stand alone, and C++ must link each function that they declare.
# shellcheck disable=SC2086 # lists of flags
check_interface() {
    for header in "$1"/include/aabb/*; do
        echo "#include <aabb/${header##*/}>" | tee -a all.cpp >alone.c
        cc -std=c11 $strict -I"$1/include" -fsyntax-only alone.c
        g++ -std=c++11 $strict -I"$1/include" -fsyntax-only -x c++ alone.c
    done
    sed -En '/^(static|typedef)/d; s/^[a-z].*[ *](aabb_[a-z_]+)\(.*/auto *\1_ = \1;/p' \
        "$1"/include/aabb/* >>all.cpp
    expect "$(cat all.cpp)" '= aabb_set_new;'
    echo 'int main() {}' >>all.cpp
    g++ all.cpp -I"$1/include" "$1/lib/libaabb.a" -pthread -o all
    nm --extern-only --defined-only --format=just-symbols "$1/lib/libaabb.a" >symbols
    ! grep -v '^aabb_' symbols || fail "the library exports those names"
}

try_package() {
    dpkg-deb --extract "$package" unpacked
    depends=$(dpkg-deb --field "$package" Depends)
    for library in libc6 libuv1 libsqlite3 libassimp; do
        expect "$depends" "$library"
    done
    check_serving "$scratch/unpacked/usr"
    check_manuals unpacked/usr
    check_example "$(flags_of "$scratch/unpacked" "/usr/lib/$(cc -print-multiarch)")"
    if command -v systemd-analyze >/dev/null; then
        sed "s|^ExecStart=|&$scratch/unpacked|" \
            unpacked/usr/lib/systemd/system/aabbd.service >aabbd.service
        systemd-analyze verify --man=no ./aabbd.service >verdict 2>&1 || fail "$(cat verdict)"
        ! grep aabbd verdict || fail "systemd has doubts about the unit"
        systemd-analyze security --offline=yes --threshold=20 ./aabbd.service >verdict ||
            fail "$(cat verdict)"
    fi
}

# Of the files as they stand, committed or not, less those that git ignores.
make_clone() {
    git init --quiet --bare origin.git
    set -- git -C "$project" --git-dir="$scratch/origin.git" --work-tree=.
    "$@" add --all
    "$@" -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message=Snapshot
    git clone --quiet "file://$scratch/origin.git" clone
}

# Unoptimised, to be quick. The package has the usual build.
make_in_clone() {
    make --silent -C clone --jobs="$(nproc)" CFLAGS=-O0 CXXFLAGS=-O0 \
        DESTDIR="$scratch/staged" PREFIX=/opt/boxes "$@"
}

try_clone() {
    make_clone
    make_in_clone install
    mv clone out-of-reach
    check_serving "$scratch/staged/opt/boxes"
    check_example "$(flags_of "$scratch/staged" /opt/boxes/lib)"
    check_interface staged/opt/boxes
    mv out-of-reach clone
    make_in_clone uninstall
    left=$(find staged -type f -o -name aabb)
    [ -z "$left" ] || fail "make uninstall left $left"
}

try_package
echo "test-install: the package works"
try_clone
echo "test-install: a clone installs, works and uninstalls"
