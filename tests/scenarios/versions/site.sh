# shellcheck shell=bash
# A cluster, and a copy of its slurm.conf in the folder `site`.

# site_up [LINE...]
site_up() {
  cluster_up < <(printf '%s\n' 'NodeName=n[1-2] CPUs=4 RealMemory=4000' 'PartitionName=main Nodes=ALL Default=YES' DefMemPerCPU=100 "$@")
  mkdir site
  cp "$SLURM_CONF" site/
}

# add FILE LINE...: to a file of the site.
add() { printf '%s\n' "${@:2}" >>"site/$1"; }
# edit FILE SED_SCRIPT
edit() { sed -i "$2" "site/$1"; }
# quietly [OPTION...]: applies the site.
quietly() { sluice apply site "$@" >said 2>&1 || cat said; }
setting() { scontrol show config | sed -n "s/^$1 *= //p"; }
in_force() { sluice versions --json | jq .version; }
restart() { cluster kill controller && cluster start controller; }
