#!/usr/bin/env bash
# Builds a release archive for each platform into dist/, with their checksums.
# Usage: scripts/release.sh [OS/ARCH ...]
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(git describe --tags --always --dirty)
(($#)) || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
mkdir -p dist

for platform; do
	name=sounder-$version-${platform/\//-}
	mkdir "$stage/$name"
	git ls-files -z LICENSE README.md docs examples | tar -c --null -T - | tar -x -C "$stage/$name"
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath -ldflags='-s -w' -o "$stage/$name/" ./cmd/sounder
	tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
	echo "dist/$name.tar.gz"
done
(cd dist && shasum -a 256 "sounder-$version"-*.tar.gz >"sounder-$version.sha256")
