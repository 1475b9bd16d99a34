#!/bin/sh
# Makes a Debian package of what `make install` put in ROOT, for the release that it was built on.
#
#   pack.sh ROOT VERSION OUTPUT_FOLDER
#
# ROOT is an absolute path that ends in debian/aabbd, where dpkg-shlibdeps expects a package.
set -eu
umask 022
root=$1 version=$2 output=$3
here=deploy/debian
architecture=$(dpkg --print-architecture)

add_service_and_manual() {
    install -D -m 644 -t "$root/usr/lib/systemd/system" deploy/aabbd.service
    # It may come to hold a token. systemd reads it as root.
    install -D -m 600 "$here/default" "$root/etc/default/aabbd"
    install -D -m 644 -t "$root/usr/share/doc/aabbd" README.md
    install -D -m 644 -t "$root/usr/share/doc/aabbd/deploy" deploy/nginx.conf
    cp -R docs "$root/usr/share/doc/aabbd"
    chmod -R u=rwX,go=rX "$root/usr"
}

shrink() {
    strip "$root"/usr/bin/*
    strip --strip-debug "$root"/usr/lib/*/libaabb.a
    gzip -9n "$root"/usr/share/man/man1/*
}

needed_libraries() (
    cd "$root/../.."
    touch debian/control
    dpkg-shlibdeps -O "$root"/usr/bin/*
)

describe() {
    install -D -t "$root/DEBIAN" "$here/postinst" "$here/prerm" "$here/postrm"
    echo /etc/default/aabbd >"$root/DEBIAN/conffiles"
    (cd "$root" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
    libraries=$(needed_libraries)
    sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/" \
        -e "s/@KIB@/$(du -sk --apparent-size "$root" | cut -f 1)/" \
        -e "s/@LIBRARIES@/${libraries#shlibs:Depends=}/" "$here/control.in" >"$root/DEBIAN/control"
}

add_service_and_manual
shrink
describe
dpkg-deb --root-owner-group --build "$root" "$output/aabbd_${version}_$architecture.deb"
