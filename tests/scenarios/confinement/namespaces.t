namespace.yaml also gives a job process ids and users of its own.

  $ . "$SCENARIO_DIR/common.sh"; needs_cgroups; needs "root's right to make namespaces" 'unshare -mpfU true'
  $ for n in 0 1; do mknod -m 666 "$CLUSTER_DIR/gpu$n" c 60 $n; done
  $ echo "Name=gpu File=$CLUSTER_DIR/gpu[0-1]" >"$CLUSTER_DIR/gres.conf"; echo ConstrainDevices=yes >"$CLUSTER_DIR/cgroup.conf"
  $ cat >"$CLUSTER_DIR/namespace.yaml" <<EOF
  > defaults:
  >   auto_base_path: true
  >   base_path: $CLUSTER_DIR/base
  >   clone_ns_flags: [CLONE_NEWPID, CLONE_NEWUSER]
  > disable_bpf_token: true
  > node_confs:
  >   - nodes: ["n[1-2]"]
  >     options:
  >       dir_confs:
  >         - {path: $CLUSTER_DIR/small, tmpfs: true, options: "size=1m"}
  >         - {path: $CLUSTER_DIR/scratch/%u, options: noexec}
  > EOF
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000 Gres=gpu:2
  > PartitionName=main Nodes=ALL Default=YES
  > GresTypes=gpu
  > KillWait=30
  > TaskPlugin=task/cgroup
  > NamespaceType=namespace/linux
  > PrologFlags=Contain
  > EOF
  $ job 'id -un; ps -e -o comm=; srun readlink /proc/self/ns/user >users'; [[ $(<users) != $(readlink /proc/self/ns/user) ]]
  alice
  sluice-supervis
  * (glob)
  ps
  $ job 'head -c 2M /dev/zero >../small/big; cp /bin/true ../scratch/alice; ../scratch/alice/true' | sed 's/.*: //'
  No space left on device
  Permission denied

Row I5: with disable_bpf_token, devices are constrained for the job, and not for each step.

  $ look="for n in 0 1; do cat ../gpu\$n 2>&1 | grep -q 'not permitted' || echo gpu\$n; done | xargs"
  $ echo "$look" >look; job --gres=gpu:1 'sh look; srun --gres=none sh look'
  gpu0
  gpu0

An orphan leaves the supervisor's tree there, but still gets the job's signals, and the job lasts until it has gone.

  $ echo 'trap "echo told >told; exit" TERM; touch ready; sleep 600 & wait' >orphan
  $ sbatch -Q -o /dev/null --wrap '(setsid sh orphan &); sleep 600'; eventually '[[ -e ready ]]'; scancel 4; wait_empty 25; cat told
  told
  $ job '(setsid sleep 600 &)'; wait_empty; ls ../base; sinfo -h -o %T
  idle
