# shellcheck shell=bash
# What the scripts in deploy/ share.

# fail MESSAGE [STATUS]
fail() {
    echo "${0##*/}: $1" >&2
    exit "${2:-1}"
}

say() {
    echo "${0##*/}: $1" >&2
}

wrong_usage() {
    fail "$1; see --help" 2
}

# await_master PID ADDRESS_FILE LOG: returns once the master serves, or fails with its last words.
await_master() {
    until [[ -s $2 ]]; do
        kill -0 "$1" 2>/dev/null || fail "the master did not start: $(tail -n 1 "$3")"
        sleep 0.05
    done
}

# master_address ADDRESS_FILE farm|status
master_address() {
    sed -n "s/^$2=//p" "$1"
}
