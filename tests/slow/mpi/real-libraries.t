Open MPI and MPICH as they come: with shared memory, and with no option to srun. Their traffic stays on loopback.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=200
  > EOF
  $ export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_if_base_do_not_resolve=1
  $ export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
  $ export UCX_TLS=self,posix,tcp UCX_NET_DEVICES=lo UCX_LOG_LEVEL=error HWLOC_PLUGINS_PATH=
  $ example=$SCENARIO_DIR/../../../examples/mpi; cp "$example/pi.sh" .

The example runs with both, on nodes that share a machine.

  $ for library in openmpi mpich; do
  >   mpicc.$library -o $library "$example/pi.c" && ln -sf $library pi
  >   as alice sbatch -Q --wait pi.sh; cat pi.out
  >   as alice sbatch -Q --wait -N2 -n4 -m cyclic pi.sh; cat pi.out
  > done
  2 ranks make pi 3.141592654
  4 ranks make pi 3.141592654
  2 ranks make pi 3.141592654
  4 ranks make pi 3.141592654

The parts of a heterogeneous step are one world, on one node too.

  $ as alice salloc -Q -N2 -n4 srun -N1 -n2 ./openmpi : -N1 -n2 ./openmpi
  4 ranks make pi 3.141592654
  $ as alice srun -Q -n1 -w n1 ./openmpi : -n1 -w n1 ./openmpi
  2 ranks make pi 3.141592654

MPICH's mpirun reads the allocation, and starts its proxies with srun. They reach it by address.

  $ as alice salloc -Q -N2 --ntasks-per-node=2 mpirun.mpich -localhost 127.0.0.1 ./mpich
  4 ranks make pi 3.141592654

Either mpirun may itself be the task of a step.

  $ as alice srun -Q -n1 -c2 mpirun.mpich -localhost 127.0.0.1 -launcher fork -hosts 127.0.0.1 -n 2 ./mpich
  2 ranks make pi 3.141592654
  $ as alice srun -Q -n1 -c2 mpirun.openmpi --mca ras ^slurm --mca plm isolated --oversubscribe -n 2 ./openmpi
  2 ranks make pi 3.141592654

MPI_Abort's code is srun's, and the shared memory of the killed ranks is removed.

  $ install -d -m 1777 segments; export OMPI_MCA_btl_vader_backing_directory=$PWD/segments
  $ for library in openmpi mpich; do
  >   mpicc.$library -o ring "$SCENARIO_DIR/../../conformance/clients/ring.c"
  >   as alice srun -Q -N1 -n2 ./ring 7 >/dev/null 2>&1; echo $?
  > done
  7
  7
  $ wait_empty; ls segments
