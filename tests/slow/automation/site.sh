# shellcheck shell=bash
# A cluster, a folder `site` with its next configuration, and the roots `image` and `worker` for hosts' files.

ROOT=$(realpath "$SCENARIO_DIR/../../..")
cluster_up <<END
NodeName=n1 CPUs=2 RealMemory=1000
PartitionName=main Nodes=ALL Default=YES
END
mkdir -p site image worker
sed 's/Default=YES/& MaxTime=60/' "$SLURM_CONF" >site/slurm.conf
printf '%s\n' "Cluster - test" "Account - physics" >site/accounts.cfg
sluice hosts token -q >secret
# shellcheck disable=SC2034 # The scenarios use it.
ADDRESS=127.0.0.1:$(sed -n 's/^port=//p' "$CLUSTER_DIR/run/run/setup")
export ROOT HOME=$PWD LC_ALL=C.UTF-8
