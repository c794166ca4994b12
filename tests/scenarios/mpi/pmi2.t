A program that links libpmi2 starts with no option, across nodes.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=3 RealMemory=4000
  > NodeName=n2 CPUs=2 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ library=$CLUSTER_DIR/lib/sluice
  $ cc -o client "$SCENARIO_DIR/pmi2_client.c" -I"$SCENARIO_DIR/../../../src/libpmi2" -L"$library" -Wl,-rpath,"$library" -lpmi2

  $ as alice srun -Q -N2 -n5 ./client | sort
  0 of 5: next 'a;b = 1;', leader 0, ring 4<0>1, delphi, (vector,(0,1,3),(1,1,2))
  1 of 5: next 'a;b = 2;', leader 0, ring 0<1>2, delphi, (vector,(0,1,3),(1,1,2))
  2 of 5: next 'a;b = 3;', leader 0, ring 1<2>3, delphi, (vector,(0,1,3),(1,1,2))
  3 of 5: next 'a;b = 4;', leader 3, ring 2<3>4, delphi, (vector,(0,1,3),(1,1,2))
  4 of 5: next 'a;b = 0;', leader 3, ring 3<4>0, delphi, (vector,(0,1,3),(1,1,2))
  $ as alice srun -Q --mpi=pmi2 -N2 --ntasks-per-node=2 -m cyclic ./client | sort
  0 of 4: next 'a;b = 1;', leader 0, ring 3<0>1, delphi, (vector,(0,2,1),(0,2,1))
  1 of 4: next 'a;b = 2;', leader 1, ring 0<1>2, delphi, (vector,(0,2,1),(0,2,1))
  2 of 4: next 'a;b = 3;', leader 0, ring 1<2>3, delphi, (vector,(0,2,1),(0,2,1))
  3 of 4: next 'a;b = 0;', leader 1, ring 2<3>0, delphi, (vector,(0,2,1),(0,2,1))

An abort ends the step, and so does a task that leaves while the others wait for it.

  $ as alice srun -Q -N2 -n4 ./client abort 2>log
  [1]
  $ grep MPI log
  srun: error: task 3 aborted the MPI program with status 1: out of\nluck
  $ as alice srun -Q -N2 -n4 ./client leave 2>log
  [137]
  $ grep MPI log
  srun: error: task 3 has ended, but other tasks wait for it in an MPI fence
  $ wait_empty

The library exports its interface and nothing else, and needs only the C library.

  $ nm -D --defined-only "$library/libpmi2.so.0" | grep -v ' PMI2_' | cut -d' ' -f3
  PMIX_Ring
  $ objdump -p "$library/libpmi2.so" | awk '/NEEDED|SONAME/ && !/ld-linux|libm\./ { print $1, $2 }'
  NEEDED libc.so.6
  SONAME libpmi2.so.0
