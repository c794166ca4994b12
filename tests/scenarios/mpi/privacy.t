The PMIx server and its files belong to the job's user alone, exist only for steps that use them, and go with the step.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=200
  > EOF
  $ cc -o client "$SCENARIO_DIR/pmix_client.c" $(pkg-config --cflags --libs pmix)
  $ install -d -m 1777 tmp; export SLURM_PMIX_TMPDIR=$PWD/tmp
  $ servers() { find /proc/[0-9]*/exe -lname "$CLUSTER_DIR/bin/sluice-pmix" 2>/dev/null | cut -d/ -f3; }
  $ mkfifo input

A step starts no server until a task connects. Another user's connection is closed, and starts none either.

  $ as alice srun -Q sh -c 'umask 0; env | grep ^PMI >variables; read go; exec ./client hold' <input >folder &
  $ exec 9>input; eventually 'grep -q PMIX_RANK variables'
  $ port=$(sed -n 's/^PMIX_SERVER_URI4=.*://p' variables)
  $ knock() { as bob bash -c "cat </dev/tcp/127.0.0.1/$port"; }
  $ knock; servers; ls tmp

  $ echo go >&9; eventually 'test -s folder'
  $ ps -o user= -p "$(servers)"
  alice
  $ knock
  $ ss -Hltnp | grep -c "pid=$(servers),"
  0
  [1]

Its folder and the shared memory in it are closed to everyone else.

  $ stat -c '%U %a' "$(cat folder)" "$(cat folder)/hwloc.sm"
  alice 700
  alice 600
  $ find tmp -mindepth 1 \( ! -user alice -o -perm /077 \)
  $ exec 9>&-; wait $!
  $ servers; ls tmp

They also go when the job is cancelled, and when the server is killed, which ends the step.

  $ as alice srun -Q -J held ./client hold <input >cancelled 2>/dev/null &
  $ exec 9>input; eventually 'test -s cancelled'; scancel -s KILL -n held; wait; wait_empty
  $ servers; ls tmp
  $ exec 9>&-
  $ as alice srun -Q ./client hold <input >killed 2>log &
  $ exec 9>input; eventually 'test -s killed'; kill -KILL "$(servers)"; wait; wait_empty
  $ grep 'PMIx server' log
  srun: error: the PMIx server on n1 failed: it has died
  $ servers; ls tmp
