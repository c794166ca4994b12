What a job takes from the process that submits it.

  $ cluster_up <<EOF
  > NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000 TmpDisk=100 Features=ib
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=other Nodes=ALL
  > DefMemPerCPU=100
  > EOF
  $ run() { sbatch -Q -W -o out "${@:2}" --wrap "$1"; cat out; }
  $ export A=caller B=caller
  $ run 'echo $A $B $C' --export="ALL,A=named,'C=x,y'"
  named caller x,y
  $ printf 'A=from file\0C=one\ntwo\0' >vars
  $ run 'echo "$A|$B|$C"' --export-file=vars; run 'echo $A $B' --export-file=7 --export=ALL 7<vars
  from file||one
  two
  from file caller
  $ sbatch --export-file=absent --wrap true 2>&1 | grep -c 'Could not open user environment file absent'
  1

NONE loads the login environment, and NIL does not (B4).

  $ for choice in NONE NIL; do as alice sbatch -Q -W -o $choice.out --export=$choice --wrap 'echo ${HOME-none} ${A-none} $SLURM_EXPORT_ENV'; done
  $ cat NONE.out NIL.out
  /home/alice none NONE
  none none NIL

A job that is submitted from a job has nothing of that job.

  $ echo '#!/bin/sh
  > echo ${SLURM_EXPORT_ENV-no} ${SLURM_MEM_BIND-no} ${SLURM_MEM_PER_CPU-no} ${SLURM_CPUS_PER_TASK-no} $SLURM_MEM_PER_NODE' >inner.sh
  $ run 'sbatch -Q -W -o inner --mem=200 inner.sh; cat inner' --export=ALL,C=1 --mem-bind=local --mem-per-cpu=100 -c2
  no no no no 200

Limits and the umask.

  $ (ulimit -Sn 321; ulimit -Ss 4321; run 'ulimit -Sn; ulimit -Ss' --propagate=NOFILE) | grep 321
  321
  $ sbatch --propagate=x --wrap true
  sbatch: error: Bad rlimit name: x
  sbatch: error: --propagate=x is not valid.
  [1]
  $ SLURM_UMASK=0077 run umask
  0077

Only root submits for another user.

  $ sbatch -Q -W -o theirs --uid=carol --gid=physics --wrap 'id -un; id -gn'; cat theirs
  carol
  physics
  $ as alice sbatch --uid=carol --wrap true 2>/dev/null
  [1]
  $ sbatch --uid=no-such-user --wrap true
  sbatch: error: Invalid --uid specification
  [255]
