# shellcheck shell=bash disable=SC2154
# The end of bin/step under rocmbuild: runs "${command[@]}", which is called $title.
#
# Docker 20.10 clips a step's output at 1 MiB, so the output goes to a file in the cache mount, and
# only progress is printed. rocmbuild puts lines before these that set $pattern and $total for a step
# whose output is to be counted. All this arrives as a secret, so it is in no cache key or digest,
# and must not change what the command makes.

mkdir -p "/cache/logs/$ROCMBUILD_RUN"
log=/cache/logs/$ROCMBUILD_RUN/$(date +%s%N).log
printf '==> %s\n' "$title" >"$log"
printf '::step %s %s\n' "${log##*/}" "$title"

report_progress() {
    local now shown="" ticks=0
    trap '' PIPE
    while sleep 3; do
        # An engine that stops leaves its steps running, with nobody to read their output.
        if ((++ticks % 5 == 0)) && ! printf '::alive\n'; then
            kill $$
        fi
        if [ -n "$pattern" ]; then
            now="$(grep -acE -e "$pattern" "$log" || true)/$total"
        else
            now=$(tail -c 20000 "$log" | grep -aoE '^ *\[ *([0-9,]+ ?/ ?[0-9,]+|[0-9]+%)\]' |
                tail -n 1 | tr -d '[], ' || true)
        fi
        if [ "$now" != "$shown" ] && [ -n "$now" ]; then
            printf '::progress %s\n' "$now"
            shown=$now
        fi
    done
}
report_progress &
reporter=$!

status=0
# The container ends with this script, and takes the command along.
trap 'exit 143' TERM
"${command[@]}" </dev/null >>"$log" 2>&1 &
wait $! || status=$?
kill "$reporter"
# Fields 16 and 17 are the user's and the system's time of all that has ended, in hundredths.
read -ra own </proc/$$/stat
printf '::cpu %s\n' $((own[15] + own[16]))
if [ "$status" -ne 0 ]; then
    printf '==> %s: exit status %s\n' "$title" "$status" >>"$log" || true
    printf '::failed %s\n' "${log##*/}"
    # In case the file cannot be fetched, as on a full disk.
    tail -n 30 "$log" | cut -c 1-400
fi
exit "$status"
