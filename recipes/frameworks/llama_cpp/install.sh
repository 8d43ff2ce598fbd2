#!/bin/bash
# Installs what was compiled in the folder $1. CMake's own install would need every tool and test.
set -euo pipefail

mkdir -p "$1/lib"
mv build/bin/*.so* "$1/lib"
install -D -t "$1/bin" build/bin/* convert_hf_to_gguf.py
# Later releases keep most of the converter in a package beside it, which reads chat templates.
if [ -d conversion ]; then
    cp -R --parents conversion models/templates "$1/bin"
fi
install -D -m 644 -t "$1/share/llama.cpp" LICENSE licenses/*
