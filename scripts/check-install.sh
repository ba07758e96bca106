#!/usr/bin/env bash
# Installs the last commit as a stranger would, from its git URL and from a release archive,
# and runs the demo outside the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cd "$home"

git clone --quiet "file://$checkout" source
GOBIN=$home/bin go install -C source -trimpath ./cmd/sounder
bin/sounder version
bin/sounder demo circle

tar -xzf "source/$(source/scripts/release.sh "$(go env GOOS)/$(go env GOARCH)")"
rm -rf source
cd sounder-*-*-*/
./sounder train examples/beam.csv --out run
./sounder demo sonar
