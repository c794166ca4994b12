Certificates renew themselves, expire on a host that stays away, and can be revoked.

  $ . "$SCENARIO_DIR/loopback.sh"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > SlurmdTimeout=3
  > ReturnToService=1
  > SchedulerParameters=requeue_delay=0
  > EOF
  $ brief=$(token --uses 2 --certificate-lifetime 0:06)
  $ join stays "$brief"; join leaves "$brief"; daemon down leaves
  $ lasting=$(token --uses 2); join a "$lasting"; join b "$lasting"

Revoking a node ends its links, to the controller and to other nodes, and takes its jobs away.

  $ peer_port() { log_of "$1" | sed -n 's/.* and port //p' | tail -1; }
  $ links_to() { ss -Htn state established "sport = :$(peer_port "$1")" | wc -l; }
  $ as alice sbatch -Q --no-kill -N2 -w a,b --wrap 'srun true; touch linked; sleep 100'
  $ as bob sbatch -Q --no-requeue -w b --wrap 'touch started; sleep 100'
  $ eventually 'test -e linked -a -e started'; links_to b
  1
  $ sluice hosts revoke b,nobody
  sluice: error: no host called nobody has joined
  [1]
  $ sluice hosts revoke b
  $ squeue -h -t all -S i -o '%i %T %N' | grep ^1; wait_state 2 NODE_FAIL
  1 RUNNING a
  $ sinfo -hR -n b -o '%T %E'
  down* Host revoked
  $ eventually '[[ $(links_to b) == 0 ]]'; log_of a | grep -o 'node b is revoked.*'
  node b is revoked, so its link ends

It stays out after a restart, and can ask nothing.

  $ cluster kill controller; cluster start controller
  $ daemon down b; daemon up b 2>&1 | mask
  sluice: error: the controller refuses this node: its certificate is revoked; it must join again. The daemon goes on trying; see DIR/hosts/b/log/node-b.log
  $ on b scontrol ping | grep -o 'is [A-Z]*'
  is DOWN

Past the end of both first certificates, the host that stayed can still make a new link.

  $ eventually 'hosts | grep "leaves.*expired"'; sleep 1
  $ daemon down stays; daemon up stays
  $ daemon up leaves 2>&1 | mask
  sluice: error: this host's certificate has expired; it must join again. The daemon goes on trying; see DIR/hosts/leaves/log/node-leaves.log
  $ eventually 'grep "its certificate has expired" $CLUSTER_DIR/run/log/controller.log'
  $ hosts
  a compute its-jobs connected
  leaves compute its-jobs expired
  stays compute its-jobs connected
  b compute its-jobs revoked

Both join again. The revoked one first ends its old work, and returns once an administrator says so.

  $ join leaves "$(token)" 2>&1 | grep -o "the name leaves is taken"
  the name leaves is taken
  $ join leaves "$(token --name leaves)"; wait_node leaves idle
  $ join b "$(token --name b)"; wait_node b down
  $ scontrol update NodeName=b State=RESUME; as alice srun -Q -w b echo back
  back
  $ log_of b | grep -o 'job 2 has ended here'
  job 2 has ended here
