#!/bin/sh
# One task of slurm-workers' job array. Arguments: the path of rtworker, and its options.
worker=$1
shift
# With exec, Slurm's SIGTERM reaches the worker itself, which hands its leases back.
# Not every cluster binds a job to its CPUs, so the worker is told how many it has.
exec "$worker" --threads "$SLURM_CPUS_ON_NODE" \
    --name "$SLURMD_NODENAME-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" "$@"
