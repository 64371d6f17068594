#!/bin/bash
# Renders an installed example and a model into out/, on a keyed farm of the programs under the prefix $1.
# Uses only bash and sleep, so that it also runs on a system that has little else.
set -eu
prefix=$1
export RTFARM_KEY_FILE=$PWD/job.key
"$prefix/bin/rtctl" keygen "$RTFARM_KEY_FILE"
"$prefix/bin/rtmaster" --listen 127.0.0.1:0 --status 127.0.0.1:0 --state state --address-file address &
master=$!
trap 'kill $master ${worker:-}; wait' EXIT
until [[ -s address ]]; do
    kill -0 $master
    sleep 0.05
done
IFS="=" read -r _ RTFARM_MASTER <address
export RTFARM_MASTER
"$prefix/bin/rtworker" --threads 1 --cache cache &
worker=$!

submit() {
    "$prefix/bin/rtctl" submit --wait -o out --resolution 48x32 --samples 2 "$@"
}
submit "$prefix/share/rtfarm/scenes/quickstart.json"
# An EXR makes the master load a module.
submit model.obj --format exr
