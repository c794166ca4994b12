A job or step that is started from inside another describes itself alone.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate

A child job takes neither memory nor CPUs from its parent's variables.

  $ sbatch -Q --mem-per-cpu=100 --wrap 'sbatch -Q -o child --mem=200 --wrap "srun echo ok"'; eventually 'test -s child'; cat child
  ok
  $ sbatch -Q -c2 --wrap 'sbatch -Q -o narrow --wrap "srun sh -c \"echo \\\${SLURM_CPUS_PER_TASK-unset} \\\$SLURM_CPUS_ON_NODE\""'
  $ eventually 'test -s narrow'; cat narrow
  unset 1

A step inherits -c from its own job. SRUN_CPUS_PER_TASK outweighs that, and an option outweighs both.

  $ cat >widths <<'END'
  > #!/bin/sh
  > show() { srun -n1 "$@" sh -c 'echo $SLURM_CPUS_PER_TASK $SLURM_CPUS_ON_NODE'; }
  > show
  > export SRUN_CPUS_PER_TASK=2
  > show
  > show -c1
  > END
  $ sbatch -Q -W -c4 -o widths.out widths; cat widths.out
  4 4
  2 2
  1 1

A task can start a step beside its own, if that overlaps.

  $ for how in --overlap --external-launcher; do
  >   srun -N2 -n2 sh -c "[ \$SLURM_PROCID = 1 ] || srun -N2 -n2 $how printenv SLURMD_NODENAME" | sort | xargs
  > done
  n1 n2
  n1 n2

Otherwise it waits, and says at once for which step.

  $ wait_empty; salloc -Q -N2 --no-shell; job=$(squeue -h -o %i)
  $ srun --jobid=$job -N2 -n2 sh -c '[ $SLURM_PROCID = 1 ] || srun -N2 -n2 touch ran' 2>err &
  $ eventually 'grep held err'; sed "s/\b$job\b/JOB/" err; test -e ran
  srun: Job JOB step creation temporarily disabled, retrying (Requested nodes are busy)
  srun: What this step needs is held by step JOB.0; with --overlap it would start at once
  [1]
  $ scancel $job; wait; wait_empty

Outside a heterogeneous job no step has that kind's variables, not even inherited ones.

  $ SLURM_JOB_ID_HET_GROUP_0=9 srun sh -c 'env; srun --overlap env' | grep -cE '_(HET|PACK)_GROUP'
  0
  [1]
  $ salloc -Q srun --interactive --preserve-env sh -c 'env | grep -E "_(HET|PACK)_GROUP"; srun echo nested'
  nested

Steps that inherit the job's --mem do not keep each other waiting.

  $ sbatch -Q -W -N1 -n2 --mem=500 --wrap 'srun -n1 --exact ./gate both & srun -n1 --exact touch both; wait'
