#!/bin/bash
# The first process of a Machine (machine.py), in its new namespaces.
# Arguments: the root to copy on write, an empty folder, the folder to see as /home, the host name, folders to hide.
set -euo pipefail
base=$1 layers=$2 home=$3 name=$4

mount -t tmpfs layers "$layers"
mkdir "$layers"/{upper,work,root}
mount -t overlay root -o "lowerdir=$base,upperdir=$layers/upper,workdir=$layers/work" "$layers/root"
cd "$layers/root"
for hidden in "${@:5}"; do
    [[ ! -d ./$hidden ]] || mount -t tmpfs hidden "./$hidden"
done
mount -t tmpfs tmp tmp
mount -t tmpfs -o mode=755 run run
mount -t proc proc proc
mount -t sysfs -o ro sys sys
mount --rbind /dev dev
mount --bind "$home" home
mkdir .old-root
pivot_root . .old-root
umount --lazy /.old-root
echo "$name" >/proc/sys/kernel/hostname
useradd --create-home --uid 4321 --user-group --password '*' --shell /bin/bash ada 2>/dev/null
echo booted

# Waiting in bash, not in sleep, reaps the daemons that are orphaned here.
sleep infinity &
wait
