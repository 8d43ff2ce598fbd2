#!/bin/bash
# shard.sh I/N JOBS: compiles every N-th object. Files of one kind sort together, so the shares are even.
set -euo pipefail

ninja -C build -t inputs all | grep '\.o$' | sort -u | split --number="r/$1" |
    xargs --no-run-if-empty ninja -C build -j "$2"
