The further lines of docs/security.md on other clusters. b and c are members of a, and x is external.

  $ . "$SCENARIO_DIR/linked.sh"
  $ cluster_up <<EOF
  > ClusterName=a
  > NodeName=a1 CPUs=1 RealMemory=100
  > PartitionName=of_a Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > EOF
  $ another b; another c; another x PrivateData=jobs; link b --trust-root; link x --external
  $ at c sluice clusters join --trust-root "$(address)" "$(sluice clusters token -q)"; all_up at b; all_up at c
  $ refused() { "$@" 2>&1 | grep -m1 -o 'does not trust the root of cluster .\|not trusted with tokens\|Access/permission denied$'; }
  $ in_b() { SLURM_WORKING_CLUSTER=b SLURM_CLUSTER_NAME=b "$@"; }

A root that administers changes a user's job, but does not act as that user, or join the job.

  $ job=$(at b as alice sbatch --parsable --wrap 'sleep 600'); at b wait_state $job RUNNING
  $ scontrol -M b update JobId=$job TimeLimit=7; at b squeue -h -o %l
  7:00
  $ refused sbatch -M b --uid alice --wrap true; in_b refused srun --jobid=$job true
  does not trust the root of cluster a
  does not trust the root of cluster a

Nor does it choose the files that root's own job writes, and neither does a user whom it appoints.

  $ own=$(at b sbatch --parsable -H --wrap true); sacctmgr -Qi add user carol account=root adminlevel=admin
  $ for path in WorkDir StdIn StdOut StdErr; do scontrol -M b update JobId=$own $path=/else; done 2>&1 | grep -c 'only root and SlurmUser'
  4
  $ as carol scontrol -M b update JobId=$own StdOut=/else 2>&1 | grep -c 'only root and SlurmUser'
  1
  $ as carol scontrol -M b update JobId=$own Comment=seen; at b scontrol update JobId=$own StdOut=/dev/null; at b scancel $own

The root of an external cluster sees nothing that PrivateData hides, not even root's jobs.

  $ at x sbatch -QH --wrap true; at x as alice sbatch -QH --wrap true; at x squeue -h -S i -o %u
  root
  alice
  $ squeue -M x -h; sacct -M x -anX; as alice squeue -M x -h -o %u
  alice

A user reaches another cluster's node only in a job of their own.

  $ in_b as alice srun --jobid=$job --overlap id -un; in_b refused as bob srun --jobid=$job --overlap true
  alice
  Access/permission denied

Even a root that is trusted gets no token.

  $ sbatch -M c -QH --wrap true; refused scontrol -M c token
  not trusted with tokens

Between members, root has the lesser of two rights. a trusts b's root, and c trusts a's; but a does not trust c's.

  $ at b sbatch -M c -QH --wrap true; at c refused sbatch -M b -H --wrap true
  does not trust the root of cluster c

The home appoints its members' administrators, but no external cluster's.

  $ sacctmgr -Qi add account phys; sacctmgr -Qi add user bob account=phys adminlevel=operator
  $ as bob scontrol -M b update JobId=$job TimeLimit=9; at b squeue -h -o %l; at x sacctmgr -nP show user bob
  9:00

An external cluster is in no federation, and a second cluster does not take a linked one's name.

  $ sacctmgr -Qi add federation fed clusters=a,x
   This cluster 'x' doesn't exist.
  [1]
  $ mkdir "$(folder_of twin)"; cp "$(folder_of b)/slurm.conf" "$(folder_of twin)"
  $ env -u SLURM_CONF -u SLUICE_SOCKET "$LAUNCHER" up "$(folder_of twin)"; link twin
  sluice: error: cannot join 127.0.0.1: it refuses: a and b are linked already; see 'sluice clusters' on both
  [1]
  $ scancel -M b $job
