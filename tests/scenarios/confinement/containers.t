Jobs and steps run in OCI containers, on runc.

  $ . "$SCENARIO_DIR/common.sh"; runc_conf run >"$CLUSTER_DIR/oci.conf"; echo 'EnvExclude="^SECRET="' >>"$CLUSTER_DIR/oci.conf"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > KillWait=1
  > EOF
  $ bundle=$PWD/my\ bundle; make_bundle "$bundle"; contained() { as alice srun -Q --container="$bundle" "$@"; }
  $ SECRET=1 MINE=2 contained -n2 -l sh -c 'echo $(cat /etc/where) $FROM_BUNDLE $SECRET$MINE $SLURM_PROCID; exit 3' 2>/dev/null | sort; echo ${PIPESTATUS[0]}
  0: inside yes 2 0
  1: inside yes 2 1
  3
  $ job --container="$bundle" --container-id=mine 'cat /etc/where; echo $SLURM_CONTAINER_ID'
  inside
  mine
  $ squeue -h -t all -j 2 -O Container:200,ContainerID | mask | xargs; sacct -nP -j 1,2 -o JobID,Container | mask
  DIR/area/my bundle mine
  1|DIR/area/my bundle
  1.0|DIR/area/my bundle
  2|DIR/area/my bundle
  2.batch|DIR/area/my bundle

A step does not inherit its job's container.

  $ as alice salloc -Q --container="$bundle" srun sh -c 'ls /etc/passwd; echo "[$SLURM_CONTAINER]"'
  /etc/passwd
  []

A bundle that is missing or damaged is named.

  $ mkdir bad; echo '{"root":' >bad/config.json; for name in none bad; do srun -Q --container=$name true 2>&1 | head -1 | mask; done
  slurmstepd: error: container: DIR/area/none/config.json: No such file or directory
  slurmstepd: error: container: DIR/area/bad/config.json: incomplete JSON

A container that has to be killed leaves nothing behind.

  $ as alice sbatch -Q -o out --container="$bundle" --wrap 'echo up; sleep 600'; eventually 'grep up out'; scancel 6; wait_empty
  $ find runc $(find "$CLUSTER_DIR/run" -name containers) -mindepth 1

Row I2: all that was without ContainerPath. It also works with one, with or without a trailing /, and with a runtime
that creates and then starts.

  $ configure() { { runc_conf $1; echo "ContainerPath=$CLUSTER_DIR/spool-$2"; echo MountSpoolDir=/spool; echo CreateEnvFile=newline; } >../oci.conf; scontrol reconfigure; }
  $ for setting in 'run/%j' 'create/%j/'; do
  >   way=${setting%%/*}; configure $way $setting; eventually "contained true && [[ -d ../spool-$way ]]"
  >   MINE=1 contained sh -c 'busybox grep ^MINE= /spool/environment; exit 4' 2>/dev/null; echo $?
  > done
  MINE=1
  4
  MINE=1
  4
  $ wait_empty; find ../spool-* runc -mindepth 1

Without oci.conf the option only names a bundle, and the user is told.

  $ rm ../oci.conf; scontrol reconfigure; eventually 'contained ls /etc/passwd'
  $ contained true; job --container="$bundle" true
  slurmstepd: error: --container is ignored, since this cluster has no oci.conf
  slurmstepd: error: --container is ignored, since this cluster has no oci.conf
