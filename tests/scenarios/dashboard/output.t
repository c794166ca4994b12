A job's output is read with its owner's rights, whoever asks, and only its end.

  $ source "$SCENARIO_DIR/helpers.sh"
  $ cluster_up <<EOF
  > MinJobAge=2
  > NodeName=n1 CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ as alice sbatch -Q -o out --wrap 'touch started; sleep 600'; eventually 'ls started'
  $ show() { get alice "jobs/1/output?offset=$1" '[.offset, .text[-6:], .next_offset]'; }

A character that is half written waits for its rest. Bytes that are no character do no harm.

  $ printf 'a\xffb\xe2\x82' >>out; show 0 | jq -ac .
  [0,"a\ufffdb",3]
  $ printf '\xac' >>out; show 3 | jq -ac .
  [3,"\u20ac",6]

A long file is skipped, and one that has shrunk is begun anew.

  $ seq 200000 >out; show 6
  [1026751,"00000\n",1288895]
  $ echo new >out; show 1288895
  [0,"new\n",4]

The owner cannot make an administrator read another file.

  $ install -m 600 /dev/stdin private <<<secret; mv out kept; as alice ln -s private out
  $ get root jobs/1/output; jq -r '.errors[0].description' ../reply | mask; sluice logs 1 2>&1 | mask
  400
  DIR/area/out: Permission denied
  sluice: error: DIR/area/out: Permission denied

The same holds once the job has left the queue.

  $ scancel 1; eventually '! squeue -j 1'; get root jobs/1/output
  400
  $ echo last >kept; mv kept out; each jobs/1/output '[.text, .ended]'
  stranger: 401
  bob: 403
  alice: ["last\n",true]
  root: ["last\n",true]
  $ get bob jobs/1 '[.job.state, .in_queue]'
  ["CANCELLED",false]
  $ cluster kill n1; eventually 'get alice jobs/1/output | grep 503'
