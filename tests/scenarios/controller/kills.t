SIGKILL to the controller at seeded moments loses no acknowledged job, runs none twice and reuses no id.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ stream() { for n in {1..100000}; do [[ -e stop ]] && break; echo "$1.$n $(sbatch --parsable -o /dev/null --wrap "echo $1.$n >>ran")" >>acknowledged; done; }
  $ stream a & stream b & stream c &
  $ RANDOM=7; for round in {1..12}; do sleep 0.$((RANDOM % 3))$((RANDOM % 10)); cluster kill controller; cluster start controller; done
  $ touch stop; wait; wait_empty; test -s acknowledged
  $ awk 'NF != 2' acknowledged; cut -d' ' -f2 acknowledged | sort | uniq -d
  $ diff <(cut -d' ' -f1 acknowledged | sort) <(sort ran)
  $ diff <(cut -d' ' -f2 acknowledged | sed 's/$/|COMPLETED/' | sort) <(sacct -nXP -o JobID,State | sort)
  $ eventually '[[ $(sinfo -h -o %T) == idle ]]'
