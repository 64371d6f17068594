#!/bin/bash
# Starts a one-node Slurm on a Machine (machine.py). Jobs in `urgent` pre-empt and requeue those in `render`.
set -euo pipefail

# Debian's packages make these links when they are installed, and here they are only unpacked.
for daemon in slurmctld slurmd slurmstepd; do
    ln -sf "$daemon-wlm" "/usr/sbin/$daemon"
done
mkdir -p /etc/slurm /run/cluster/{state,spool}
cd /run/cluster
cat >/etc/slurm/slurm.conf <<END
ClusterName=test
SlurmctldHost=$HOSTNAME(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=$HOSTNAME NodeAddr=127.0.0.1 CPUs=4
PartitionName=render Nodes=ALL Default=YES PriorityTier=1
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
END
# No cgroups are used, or even mounted. Naming a plugin keeps slurmd from looking for them.
echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
mungekey --create --keyfile=munge.key
munged --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munged.pid" \
    --seed-file="$PWD/munge.seed" --log-file="$PWD/munged.log"
slurmctld
slurmd
