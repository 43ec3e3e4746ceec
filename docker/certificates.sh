#!/bin/sh
# Usage: certificates.sh <directory for ca.crt> <directory for node.crt and node.key>
#
# EventStoreDB checks passwords only over TLS, so even a private network needs a certificate.
# The authority's key is thrown away: it can vouch for nothing else, and a new certificate means a new authority.
set -eu
authority=$1
node=$2
[ -f "$node/node.crt" ] && [ -f "$authority/ca.crt" ] && exit 0

mkdir -p "$authority" "$node"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
rm -f "$node/node.crt"

issue() { openssl req -x509 -newkey rsa:2048 -nodes -days 3650 "$@" 2>"$scratch/log" || { cat "$scratch/log" >&2; exit 1; }; }

issue -subj '/CN=LinkHarbor event store authority' -keyout "$scratch/ca.key" -out "$authority/ca.crt"
issue -subj /CN=eventstore -keyout "$node/node.key" -out "$node/node.crt" -CA "$authority/ca.crt" -CAkey "$scratch/ca.key" \
  -addext basicConstraints=CA:FALSE \
  -addext keyUsage=digitalSignature,keyEncipherment \
  -addext extendedKeyUsage=serverAuth,clientAuth \
  -addext subjectAltName=DNS:eventstore,DNS:localhost,IP:127.0.0.1
