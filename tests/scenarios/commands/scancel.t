scancel's other options.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ left() { squeue -h -t PD,R -S i -o %i | xargs; }
  $ for i in {1..8}; do sbatch -Q -H -J job$i -A account$i -q qos$i --wckey=key$i --wrap true; done

A filter that is empty, as from an unset variable, matches nothing.

  $ scancel -u ''; scancel -p ,; scancel -u root ''; SCANCEL_USER= scancel; left
  scancel: error: --user is empty
  scancel: error: --partition is empty
  scancel: error: No job identification provided
  scancel: error: No job identification provided
  1 2 3 4 5 6 7 8
  $ scancel -A account1; scancel -q qos2; scancel --wckey=key3; SCANCEL_NAME=job4 scancel; scancel -R none; left
  5 6 7 8

-i asks until it has an answer, and takes the end of its input for no.

  $ printf 'what\ny\nn\n' | scancel -i 5 6 7 | sed 's/? /?\n/g'; left
  Cancel job_id=5 name=job5 partition=main [y/n]?
  Cancel job_id=5 name=job5 partition=main [y/n]?
  Cancel job_id=6 name=job6 partition=main [y/n]?
  Cancel job_id=7 name=job7 partition=main [y/n]?
  6 7 8

Ending a job that has ended is harmless, and only -v mentions it. Signalling one is an error, but for -Q.

  $ scancel -v 6 5; scancel -v 99
  scancel: Terminating job 6
  scancel: Terminating job 5
  scancel: error: Kill job error on job id 5: Job/step already completing or completed
  scancel: Terminating job 99
  scancel: error: Kill job error on job id 99: Invalid job id specified
  $ scancel -s USR1 99
  scancel: error: Kill job error on job id 99: Invalid job id specified
  [1]
  $ scancel -Q -s USR1 99; scancel -v -n nothing
  scancel: error: No active jobs match ALL job filters, including: name=nothing

An administrator may leave a comment; for anyone else nothing happens.

  $ as alice sbatch -Q -H --wrap true; as alice scancel --admin-comment=mine 9
  scancel: error: Cannot set the AdminComment of job 9: Access/permission denied
  [1]
  $ scancel --admin-comment='over quota' 9; sacct -nXP -j 9 -o State,AdminComment
  CANCELLED by 0|over quota

Nodes may come from a file, and the cluster may be named last.

  $ sbatch -Q -w n1 --wrap 'sleep 300'; sbatch -Q -w n2 --wrap 'sleep 300'; wait_state 10,11 RUNNING
  $ echo n2 >nodes; scancel -w ./nodes; scancel 7 -M test; left
  8 10

Mistakes change nothing.

  $ scancel 8 -M other; scancel -u nobody-at-all; scancel -t asleep; scancel -vQ 8; scancel --sibling=other 8; scancel 8 x; left
  scancel: error: No cluster 'other' known by database.
  scancel: error: Invalid user name: nobody-at-all
  Invalid job state specified: asleep
  Valid job states are PENDING, RUNNING, and SUSPENDED
  scancel: error: don't specify both --verbose (-v) and --quiet (-Q)
  scancel: error: Kill job error on job id 8: Invalid cluster name
  scancel: error: Invalid job id x
  8 10
