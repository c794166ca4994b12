Where scripts are found, and those that an editor has spoilt.

  $ cluster_up <<EOF
  > NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000 TmpDisk=100 Features=ib
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=other Nodes=ALL
  > DefMemPerCPU=100
  > EOF
  $ command_of() { squeue -h -o '%o %Z' -j "$(sbatch -H --parsable "$@")" | mask; }
  $ mkdir bin work; echo '#!/bin/sh' | tee bin/tool.sh both.sh work/both.sh here.sh >/dev/null
  $ PATH=$PWD/bin:$PATH command_of tool.sh; command_of ./here.sh; command_of -D work both.sh; command_of -D work here.sh
  DIR/area/bin/tool.sh DIR/area
  DIR/area/here.sh DIR/area
  DIR/area/work/both.sh DIR/area/work
  DIR/area/here.sh DIR/area/work
  $ sbatch -Q -W -o none <(printf '#!/bin/sh\necho lost; touch piped\n'); ls piped; ls none 2>/dev/null
  piped
  [2]
  $ sbatch work
  sbatch: error: Unable to open file work
  [1]
  $ printf '\357\273\277#!/bin/sh\n' | sbatch
  sbatch: error: Batch script starts with a byte order mark, which hides its #! line.
  sbatch: error: Save it as UTF-8 without one.
  [1]
  $ echo '#!/bin/sh' | iconv -t UTF-16 | sbatch
  sbatch: error: Batch script is encoded as UTF-16 or UTF-32.
  sbatch: error: Save it as UTF-8 without a byte order mark.
  [1]
  $ printf '#!/bin/sh\n\0' | sbatch
  sbatch: error: The Slurm controller does not allow scripts that
  sbatch: error: contain a NULL character '\0'.
  [1]
  $ printf '#!/bin/sh\rtrue\r' | sbatch
  sbatch: error: Batch script contains Mac line breaks (\r)
  sbatch: error: instead of expected UNIX line breaks (\n).
  [1]
  $ printf ' \n' | sbatch
  sbatch: error: Batch script contains only whitespace!
  [1]
  $ yes '#!/bin/sh' | sbatch
  sbatch: error: Batch script exceeds 4194304 bytes
  [1]
  $ printf '#!/bin/sh\n#SBATCH -J "open\n' | sbatch
  sbatch: fatal: line 2: Unmatched `"` in [ -J "open]
  [1]
  $ printf '#!/bin/sh\n#SBATCH\302\240-t5\n' | sbatch 2>&1 | tail -n 1
  sbatch: error: It has a no-break space where a plain one is needed.
  $ printf '#!/bin/sh\n#SBATCH \342\200\223time=5\n' | sbatch 2>&1 | tail -n 1
  sbatch: error: It has a dash where hyphens are needed.

Other schedulers' directives.

  $ show() { squeue -h -o '%j %P %D %C %l %m' -j "$(printf '%s\n' '#!/bin/sh' "$@" | sbatch -H --parsable)"; }
  $ show '#PBS -N pbs -q other' '#PBS -l nodes=2:ppn=3,mem=1gb,walltime=10:00'
  pbs other 2 6 10:00 1G
  $ show '#BSUB -J lsf -n 2 -W 1:30 -M 204800'
  lsf main 1 2 1:30:00 200M
  $ show '#SBATCH --ignore-pbs' '#BSUB -R span'
  sbatch main 1 1 UNLIMITED 100M
