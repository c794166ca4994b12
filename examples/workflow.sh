#!/bin/bash
# A workflow of three jobs: split the input, work on the pieces side by side, and merge the results.
# Run it in an empty folder. It returns once the last job has ended, and prints that job's output.
set -euo pipefail

split=$(sbatch --parsable --job-name=split --wrap 'seq 1000 >numbers; split --number=l/8 numbers piece.')

# One job with two CPUs, and a step for each piece: each step starts when a CPU is free.
work=$(sbatch --parsable --job-name=work --dependency="afterok:$split" --ntasks=2 <<'SCRIPT'
#!/bin/bash
for piece in piece.*; do
  srun --quiet --exact --nodes=1 --ntasks=1 --output="sum.$piece" awk '{ sum += $1 } END { print sum }' "$piece" &
done
wait
SCRIPT
)

merge=$(sbatch --parsable --job-name=merge --dependency="afterok:$work" <<'SCRIPT'
#!/bin/sh
awk '{ sum += $1 } END { print sum }' sum.piece.*
SCRIPT
)

sluice wait "$merge"
sluice logs "$merge"
