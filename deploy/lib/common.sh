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

# split_flags ARGUMENT...: sets `words` to the arguments, with each --flag=value before a `--` made two words.
split_flags() {
    words=()
    while (($#)) && [[ $1 != -- ]]; do
        if [[ $1 == --*=* ]]; then words+=("${1%%=*}" "${1#*=}"); else words+=("$1"); fi
        shift
    done
    words+=("$@")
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
