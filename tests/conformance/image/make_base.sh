#!/usr/bin/env bash
# Usage: make_base.sh recent|old OUT.tar
#
# Writes a small base image in the OCI layout. A recent one has this machine's
# bash and its glibc. An old one has only the links of a glibc before 2.34, and
# keeps its certificates where Red Hat's systems do.
set -euo pipefail
shopt -s nullglob

kind="$1" out="$PWD/$2"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{root/etc,layout/blobs/sha256}
cd "$work/root"

echo 'worker:x:4321:4321::/:' >etc/passwd
if [[ "$kind" == recent ]]; then
  # shellcheck disable=SC2046 # The paths of libraries have no spaces.
  cp --parents /bin/bash $(ldd /bin/bash | grep -o '/[^ ]*') .
  glibc="$(dirname "$(ldd /bin/bash | grep -o '/[^ ]*/libc.so.6')")"
  cp --parents "$glibc"/lib{dl,m,pthread,resolv,rt,util}.so.[0-9] .
  cp --parents -r /usr/lib*/{,*/}gconv/{gconv-modules*,CP1252.so,EUC-JP.so,libJIS.so} .
else
  mkdir -p usr/lib64 etc/ssl etc/pki/tls/certs
  ln -s usr/lib64 lib64
  ln -s libc-2.28.so usr/lib64/libc.so.6
  ln -s ld-2.28.so usr/lib64/ld-linux-x86-64.so.2
  ln -s ../pki/tls/certs etc/ssl/certs
  cp /etc/ssl/certs/ca-certificates.crt etc/pki/tls/certs/ca-bundle.crt
fi
chmod -R a+rX .

digest() { echo "sha256:$(sha256sum <"$1" | cut -c1-64)"; }

# Moves a file into the layout, and prints its descriptor.
add() { # TYPE FILE
  local name
  name="$(digest "$2")"
  printf '{"mediaType":"application/vnd.oci.image.%s","digest":"%s","size":%d}' "$1" "$name" "$(stat -c %s "$2")"
  mv "$2" "layout/blobs/${name/://}"
}

cd "$work"
tar --owner=0 --group=0 -C root -cf layer .
cat >config <<END
{"architecture": "amd64", "os": "linux", "history": [{"created_by": "make_base.sh"}],
 "config": {"User": "worker", "Env": ["PATH=/bin", "KIND=$kind"]},
 "rootfs": {"type": "layers", "diff_ids": ["$(digest layer)"]}}
END
gzip -n layer
echo "{\"schemaVersion\":2,\"config\":$(add config.v1+json config),\"layers\":[$(add layer.v1.tar+gzip layer.gz)]}" >manifest
echo "{\"schemaVersion\":2,\"manifests\":[$(add manifest.v1+json manifest)]}" >layout/index.json
echo '{"imageLayoutVersion":"1.0.0"}' >layout/oci-layout
tar -C layout -cf "$out" .
