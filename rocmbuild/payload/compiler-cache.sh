#!/bin/bash
# compiler-cache.sh unpack RUN    adds /given/*.tar.gz to the caches, and notes when the run began
# compiler-cache.sh own RUN       packs what has been written or hit since then
# compiler-cache.sh all RUN       packs what was unpacked too, unless it has lain unused for 30 days
#
# A third argument stands in for /. The caches are named by their contents, so they merge
# file by file.
set -euo pipefail
shopt -s nullglob
export LC_ALL=C

root=${3:-}
mkdir -p "$root"/cache/{ccache,bazel/objects,unpacked} "$root/packed"
cd "$root/cache"
list=unpacked/$2
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

if [ "$1" = unpack ]; then
    find unpacked -type f -mtime +7 -delete
    status=0
    touch "$scratch/unpacked" "$list.main"
    for archive in "$root"/given/*.tar.gz; do
        # Listed first, since a damaged archive would leave a truncated entry behind.
        if ! tar -tzf "$archive" >"$scratch/names"; then
            echo "${archive##*/} is damaged, and was left out." >&2
            status=1
            continue
        fi
        tar -xzf "$archive" --skip-old-files --no-same-owner
        cat "$scratch/names" >>"$scratch/unpacked"
        [[ ${archive##*/} == *--shard* ]] || sort "$scratch/names" >"$list.main"
    done
    # Without this list nothing is packed, so a cache that was unpacked in part is not replaced.
    sort -u "$scratch/unpacked" >"$list"
    exit "$status"
fi

entries=(-type f ! -path '*/tmp/*' ! -name 'stats*' ! -name '*.lock')
find ccache "${entries[@]}" -newer "$list" >"$scratch/wanted"
# Before version 7, Bazel does not touch what it hits. So a folder that was used is packed whole,
# except that a shard leaves out what the main archive holds.
for folder in bazel/objects/*; do
    if [ -n "$(find "$folder" -newer "$list" -print -quit)" ]; then
        find "$folder" "${entries[@]}"
    fi
done | sort >"$scratch/bazel"
if [ "$1" = all ]; then
    cat "$scratch/bazel"
else
    comm -23 "$scratch/bazel" "$list.main"
fi >>"$scratch/wanted"
[ -s "$scratch/wanted" ] || [ -s "$scratch/bazel" ] || exit 0
if [ "$1" = all ]; then
    find ccache bazel/objects "${entries[@]}" -mtime -30 | sort | comm -12 - "$list" >>"$scratch/wanted"
fi
# Another build may hit an entry meanwhile, of which tar warns with exit code 1.
sort -u "$scratch/wanted" |
    tar -c -I 'gzip -1' -f "$root/packed/cache.tar.gz" --verbatim-files-from -T - || [ $? -eq 1 ]
