#!/bin/bash
# On a fresh Debian Machine (machine.py): installs the .deb, boots a copy of the system under QEMU with no network,
# follows the manual's steps for systemd there, and prints the console.
set -euo pipefail

install() {
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@" >/dev/null
}

apt-get update >/dev/null
install systemd /home/ada/rtfarm_*.deb
mkdir /tmp/guest
tar -C / --one-file-system --exclude=./var/{cache/apt,lib/apt/lists} -c . | tar -C /tmp/guest -x
cp /home/ada/rtfarm_*.deb /tmp/guest/root
cat >/tmp/guest/root/steps <<'END'
#!/bin/bash -ex
trap 'journalctl --no-pager -u rtmaster -u rtworker' EXIT
mkdir -p /etc/rtfarm && rtctl keygen /etc/rtfarm/key
printf '%s\n' RTFARM_MASTER=localhost:7400 'RTWORKER_OPTIONS=--name guest --max-memory 500M' >/etc/rtfarm/environment
systemctl enable --now rtmaster rtworker
export RTFARM_KEY_FILE=/etc/rtfarm/key
await() { for _ in {1..200}; do "$@" && return; sleep 1; done; false; }
await rtctl jobs
rtctl submit /usr/share/rtfarm/scenes/quickstart.json --resolution 48x32 --samples 2 --format exr --wait -o /root/first
rtctl workers | grep guest

before=$(systemctl show --property=MainPID rtmaster)
dpkg --install /root/rtfarm_*.deb
[[ $(systemctl show --property=MainPID rtmaster) != "$before" ]]
await rtctl fetch 1 -o /root/again
diff -r /root/first /root/again

dpkg --remove rtfarm
[[ $(systemctl is-active rtmaster rtworker) == $'inactive\ninactive' && -d /var/lib/rtfarm/ ]]
echo "every step" passed
END
chmod +x /tmp/guest/root/steps

install qemu-system-x86 e2fsprogs
mkfs.ext4 -q -d /tmp/guest /tmp/disk 1G
cd /tmp
# The cloud kernel has NVMe and ext4 built in, so it boots without an initramfs.
apt-get download "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2 }')"
dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO --wildcards './boot/vmlinuz-*' >kernel
qemu-system-x86_64 -accel tcg -m 1G -nographic -no-reboot -nic none -kernel kernel \
    -drive file=disk,format=raw,if=none,id=disk -device nvme,drive=disk,serial=disk \
    -append 'root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet panic=-1 init=/lib/systemd/systemd
             systemd.run=/root/steps systemd.run_success_action=poweroff systemd.run_failure_action=poweroff'
