A PMIx client starts with no option, and learns of tasks on other nodes.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=3 RealMemory=4000
  > NodeName=n2 CPUs=2 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=200
  > EOF
  $ cc -o client "$SCENARIO_DIR/pmix_client.c" $(pkg-config --cflags --libs pmix)

  $ as alice srun -Q -N2 -n5 ./client collect | sort
  0 of 5, with 0,1,2: 1 is task 1 on n1, and its value is right
  1 of 5, with 0,1,2: 2 is task 2 on n1, and its value is right
  2 of 5, with 0,1,2: 3 is task 0 on n2, and its value is right
  3 of 5, with 3,4: 4 is task 1 on n2, and its value is right
  4 of 5, with 3,4: 0 is task 0 on n1, and its value is right

Values also arrive on demand, when they are larger than a message, and at a fence of only some tasks.

  $ for mode in direct large pairs; do
  >   as alice srun -Q --mpi=pmix -N2 --ntasks-per-node=2 -m cyclic ./client $mode | grep -c 'is right'
  > done
  4
  4
  4

A task may run one program after another.

  $ as alice srun -Q -N2 sh -c './client && ./client' | grep -c 'is right'
  4

The components of a heterogeneous step are one world.

  $ as alice srun -Q -n1 -w n1 ./client : -N1 -n2 -w n2 ./client | sort
  0 of 3, with 0: 1 is task 0 on n2, and its value is right
  1 of 3, with 1,2: 2 is task 1 on n2, and its value is right
  2 of 3, with 1,2: 0 is task 0 on n1, and its value is right

An abort ends the step with its status. So does the loss of a task that the others need, whether or not it had begun.

  $ as alice srun -Q -N2 -n4 ./client abort 2>log
  [7]
  $ grep MPI log
  srun: error: task 3 aborted the MPI program with status 7: out of luck
  $ as alice srun -Q -N2 -n4 ./client leave 2>log
  [137]
  $ grep MPI log
  srun: error: task 3 ended without finalizing MPI
  $ as alice srun -Q -N1 -n2 sh -c 'test $SLURM_PROCID = 1 || exec ./client' 2>log
  [137]
  $ grep MPI log
  srun: error: task 1 ended without joining the MPI program of the other tasks
  $ as alice srun -Q -N2 -n2 sh -c 'test $SLURM_PROCID = 1 || exec ./client' 2>log
  [137]
  $ grep MPI log
  srun: error: task 1 has ended, but other tasks wait for it in an MPI fence

A server that cannot start says why.

  $ as alice env SLURM_PMIX_TMPDIR=/etc srun -Q -n1 ./client 2>&1 | grep 'PMIx server'
  srun: error: the PMIx server on n? failed: /etc/sluice.*: Permission denied (glob)
  $ wait_empty
