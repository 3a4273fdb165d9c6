#!/usr/bin/env bash
# Makes the whole file system of an image: one program, the libraries that it loads, and the public CAs.
set -euo pipefail
program=$1
root=$2

install -D -m 755 "$program" "$root/unstick"
for library in $(ldd "$program" | grep -o '/[^ ]*'); do
    install -D -m 755 "$library" "$root$library"
done
install -D -m 644 /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/ca-certificates.crt"
