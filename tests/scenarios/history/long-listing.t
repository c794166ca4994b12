A listing that is too long to be held goes on after a restart, and a job's steps may fill several pages.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ { seq 1001 11000; seq -f 11000.%g 0 2999; } >ids
  $ { echo 'JobIDRaw|JobName|User|State|Submit|Start|End|AllocTRES'; awk '{ printf "%s|%0*d|alice|COMPLETED|1600000000|1600000000|1600000060|cpu=1,node=1\n", $1, /\./ ? 100 : 4000, NR }' ids; } >past
  $ sluice import -q --dir $CLUSTER_DIR/run past >/dev/null
  $ sacct -anP -S 1970-01-01 -o JobID,JobName | { read -r first; echo "$first"; cluster kill controller; cluster start controller; cat; } | cut -d'|' -f1 | grep -v batch | diff ids -

It ends when its reader does.

  $ sacct -anP -S 1970-01-01 -o JobID,JobName | head -c 5; echo
  1001|
