#!/usr/bin/env bash
# Runs the demo's Table A3 locally and through a one-node Slurm that this script starts, and compares the numbers.
# Needs `make venv` and Debian's slurm-wlm. Everything stays in a temporary folder and on 127.0.0.1.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
snakemake=("$checkout/.venv/bin/snakemake" table_A3 --snakefile "$checkout/Snakefile")
folder=$(mktemp -d)
chmod 755 "$folder"
mkdir "$folder"/{local,slurm,state,spool,bin}
trap 'kill $(jobs -p) 2>/dev/null; wait; echo "The runs and their logs are in $folder."' EXIT

export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=motrepro
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$folder/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=64000
PartitionName=all Nodes=node Default=YES
CONF

# Inside a job, Snakemake's plugin clears SLURM_CONF before it calls srun.
printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$folder/bin/srun"
chmod +x "$folder/bin/srun"
PATH=$folder/bin:$PATH

/usr/sbin/mungekey --create --keyfile "$folder/munge.key"
/usr/sbin/munged --foreground --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
    --pid-file "$folder/munged.pid" --seed-file "$folder/munge.seed" 2>"$folder/munged.log" &
sleep 1
/usr/sbin/slurmctld -D 2>"$folder/slurmctld.log" &
/usr/sbin/slurmd -D -N node 2>"$folder/slurmd.log" &
timeout 60 srun true

# This Slurm keeps no accounts, so jobs are followed with squeue.
(cd "$folder/slurm" && "${snakemake[@]}" --profile "$checkout/profiles/slurm" --slurm-no-account \
    --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2)
(cd "$folder/local" && "${snakemake[@]}" --cores all)

for file in table_A3.csv table_A3.runs.jsonl; do
    cmp "$folder"/{local,slurm}/results/demo/$file
done
echo "$(grep -c '_job_complete.*WEXITSTATUS 0' "$folder/slurmctld.log") Slurm jobs gave the numbers of the local run."
