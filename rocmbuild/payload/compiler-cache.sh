#!/bin/bash
# compiler-cache.sh unpack RUN    adds /given/*.tar.gz to the caches, and notes when the run began
# compiler-cache.sh own RUN       packs what has been written or hit since then
# compiler-cache.sh all RUN       packs what was unpacked too, unless it has lain unused for 30 days
#
# The caches are named by their contents, so any number of them merge file by file.
set -euo pipefail
shopt -s nullglob

mkdir -p /cache/{ccache,bazel/objects,unpacked} /packed
cd /cache
list=unpacked/$2

if [ "$1" = unpack ]; then
    find unpacked -type f -mtime +7 -delete
    for archive in /given/*.tar.gz; do
        tar -xzf "$archive" --skip-old-files --no-same-owner
        tar -tzf "$archive"
    done >"$list"
    exit
fi

entries=(find ccache bazel/objects -type f ! -path '*/tmp/*' ! -name 'stats*' ! -name '*.lock')
"${entries[@]}" -newer "$list" | sort >/tmp/wanted
[ -s /tmp/wanted ] || exit 0
if [ "$1" = all ]; then
    "${entries[@]}" -mtime -30 | sort | comm -12 - <(sort -u "$list") >>/tmp/wanted
fi
# Another build may hit an entry meanwhile, of which tar warns with exit code 1.
sort -u /tmp/wanted | tar -c -I 'gzip -1' -f /packed/cache.tar.gz --verbatim-files-from -T - ||
    [ $? -eq 1 ]
