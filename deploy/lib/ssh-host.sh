#!/bin/sh
# The half of ssh-workers that runs on each host, read by `sh -s` after lines that set:
#   verb, dir, release (the tarball's hash), upload, key, master_host, master_port, and rtworker's options as "$@".
# Hosts often share one home folder, so a release appears by rename, and all else is kept by host name.
# shellcheck disable=SC2154 # The variables above come from those lines.

NEEDS_RELEASE=42

fail() {
    echo "$1"
    exit 1
}

# The command line tells our worker from a later process with the same id.
worker_runs() {
    [ -s "$own/pid" ] && grep -qsaF "$own/key" "/proc/$(cat "$own/pid")/cmdline"
}

stop_worker() {
    tenths=0
    worker_runs && kill "$(cat "$own/pid")"
    while worker_runs; do
        [ $((tenths += 1)) -ne 100 ] || kill -KILL "$(cat "$own/pid")"
        [ "$tenths" -lt 150 ] || fail "process $(cat "$own/pid") does not stop"
        sleep 0.1
    done
    rm -f "$own/pid" "$own/key" "$own/settings"
}

unpack_release() {
    staging=$(mktemp -d "$dir/releases/.XXXXXX") || exit 1
    tar -xzf "$dir/$upload" -C "$staging" --strip-components=1 && mv -T "$staging" "$dir/releases/$release" 2>/dev/null
    rm -rf "$staging" "${dir:?}/$upload"
    [ -d "$dir/releases/$release" ] || fail "cannot unpack the tarball in $dir"
}

start() {
    mkdir -p "$own" "$dir/releases" || exit 1
    [ ! -e "$dir/$upload" ] || unpack_release
    [ -d "$dir/releases/$release" ] || exit $NEEDS_RELEASE
    worker=$dir/releases/$release/bin/rtworker
    complaint=$("$worker" --version 2>&1) || fail "rtworker does not run on this system: $complaint"

    # With no host named, the master is where this ssh session came from.
    [ -n "$master_host" ] || master_host=${SSH_CONNECTION%% *}
    case $master_host in \[*) ;; *:*) master_host=[$master_host] ;; esac
    set -- --master "$master_host:$master_port" --key-file "$own/key" --nice 10 "$@"
    settings=$(printf '%s\n' "$release" "$key" "$@" | sha256sum)
    if worker_runs && [ "$(cat "$own/settings")" = "$settings" ]; then
        echo "already running"
        return
    fi

    stop_worker
    printf '%s\n' "$key" >"$own/key" && echo "$settings" >"$own/settings" || exit 1
    # A session of its own, and no descriptor shared with sshd: that is what survives the logout.
    setsid "$worker" "$@" </dev/null >"$own/log" 2>&1 &
    echo $! >"$own/pid"
    sleep 1
    worker_runs || { stop_worker && fail "rtworker exited: $(tail -n 3 "$own/log")"; }
    echo "started: $(tail -n 1 "$own/log")"
}

umask 077
case $dir in /*) ;; *) dir=$HOME/$dir ;; esac
own=$dir/hosts/$(uname -n)
case $verb in
start) start "$@" ;;
stop) if worker_runs; then stop_worker && echo stopped; else stop_worker && echo "not running"; fi ;;
status) if worker_runs; then echo "running: $(tail -n 1 "$own/log")"; else fail "not running"; fi ;;
esac
