#!/bin/bash
# slurm.sh PREFIX COMMAND...: runs the command beside a Slurm cluster of two nodes, whose files go into the
# current folder. PREFIX holds Debian's unpacked packages. Start it in new network and pid namespaces: the
# cluster then has only a loopback interface, and ends with the command.
set -eu
prefix=$1
shift
libraries=$prefix/usr/lib/x86_64-linux-gnu
export PATH=$prefix/usr/bin:$PATH LD_LIBRARY_PATH=$libraries:$libraries/slurm-wlm SLURM_CONF=$PWD/slurm.conf

ip link set lo up
# Slurm resolves no IPv4 address unless the machine has one besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
mkdir state
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthType=auth/none
CredType=cred/none
PluginDir=$libraries/slurm-wlm
ProctrackType=proctrack/linuxproc
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool-%n
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd-%n.pid
SlurmdParameters=config_overrides
NodeName=node[1-2] NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=[7001-7002] CPUs=2
PartitionName=all Nodes=ALL Default=YES
END

"$prefix/usr/sbin/slurmctld-wlm" -D >slurmctld.log 2>&1 &
for node in node1 node2; do
  "$prefix/usr/sbin/slurmd-wlm" -D -N $node -d "$prefix/usr/sbin/slurmstepd-wlm" >$node.log 2>&1 &
done
until [[ $(sinfo --noheader --states idle --format %D 2>/dev/null) == 2 ]]; do
  ((SECONDS < 60)) || { tail ./*.log >&2; exit 1; }
  sleep 0.2
done
"$@"
