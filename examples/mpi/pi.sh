#!/bin/sh
# An MPI job, for Open MPI or MPICH. In this folder:
#   mpicc -o pi pi.c && sbatch --wait pi.sh && cat pi.out
# Options of sbatch, such as --nodes=2 --ntasks=64, win over those below.
#SBATCH --ntasks=2
#SBATCH --time=5
#SBATCH --output=pi.out

srun ./pi
