#!/bin/bash
# Four tasks count the primes below 100,000, a quarter each.
#SBATCH --job-name=primes
#SBATCH --array=0-3
#SBATCH --time=5
#SBATCH --output=primes-%A_%a.out

first=$((SLURM_ARRAY_TASK_ID * 25000))
last=$((first + 24999))
count=$(seq "$first" "$last" | factor | awk 'NF == 2 { count++ } END { print count }')
echo "task ${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID on $SLURMD_NODENAME: $count primes from $first to $last"
