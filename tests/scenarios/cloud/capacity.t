A stock-out moves to the next zone and then the next machine type. A job's VMs come all or not at all.

  $ . $SCENARIO_DIR/cloud.sh
  $ cloud_up RestTime=600 MaxVMs=5 <<EOF
  > CloudNodeSet=a Template=plain MaxNodes=8 MachineTypes=n2-standard-2,e2-standard-2 Weight=1
  > CloudNodeSet=b Template=plain MaxNodes=8 Zones=west1-a Weight=2
  > PartitionName=a Nodes=a Default=YES
  > PartitionName=both Nodes=a,b
  > EOF
  $ reset() { scancel -u root; scancel -u alice; sluice cloud cleanup --yes >/dev/null; sluice cloud resume; cloud events >/dev/null; cloud set "$1"; }
  $ cloud set '{"boots": false, "capacity": {"east1-a/n2-standard-2": 1, "east1-b": 0}}'
  $ submit -N2 --wrap true; eventually 'cloud inventory | grep a-1'; cloud events
  1
  refused 2 n2-standard-2 in east1-a
  refused 2 n2-standard-2 in east1-b
  made 2 e2-standard-2 in east1-a

With none left the job waits again, as if it had never started, and users are told why.

  $ reset '{"capacity": {"east1-a": 1, "east1-b": 0}}'
  $ as alice sbatch -Q -N2 --no-requeue --wrap true; wait_cause 2 capacity; reason 2; cloud inventory
  ReqNodeNotAvail, cannot power up: node set a: out of capacity in east1-a,east1-b (ZONE_RESOURCE_POOL_EXHAUSTED); next try at TIME
  $ scontrol show job 2 | field Restarts; sinfo -h -p a -o %T
  Restarts=0
  idle~
  $ as alice sluice why 2 | grep -o 'nodes cannot.*capacity'
  nodes cannot be powered up for it: node set a: out of capacity
  $ sluice cloud resume; srun -N2 true >srun.err 2>&1 &
  $ eventually 'grep capacity srun.err'; grep -o 'Nodes cannot.*capacity' srun.err | uniq; scancel 3; wait $!
  Nodes cannot be powered up: node set a: out of capacity
  [1]

So is an srun that comes while the zones rest.

  $ srun -N2 true >late.err 2>&1 &
  $ eventually 'grep capacity late.err'; scancel 4; wait $!
  [1]

A smaller job still gets what there is, and one that may use another set gets that.

  $ submit --wrap true; submit -N2 -p both --wrap true; eventually 'cloud inventory | grep b-1'; cloud inventory
  5
  6
  vm test-a-? east1-a (glob)
  vm test-b-0 west1-a
  vm test-b-1 west1-a

Single nodes come in bulk, as many as a quota allows. It then caps the set.

  $ reset '{"capacity": {}, "quota": 2}'
  $ job=$(submit -a 1-4 --exclusive --wrap true); wait_cause $job quota; squeue -hr -o '%T %r' | mask | sort -u
  CONFIGURING None
  PENDING Priority
  PENDING ReqNodeNotAvail, cannot power up: node set a: quota instances of 2 is used up; next try at TIME
  $ cloud inventory | wc -l
  2

MaxVMs holds for all sets together.

  $ reset '{"quota": null}'
  $ submit -N4 --exclusive --wrap true >/dev/null; job=$(submit -N2 -p both --wrap true); wait_cause $job MaxVMs; reason $job
  ReqNodeNotAvail, cannot power up: MaxVMs=5 leaves no room
  $ scancel $((job - 1)); wait_state $job CONFIGURING

So do the caps on spending. Once the budget is spent, running jobs go on and idle VMs go.

  $ reset '{"boots": true}'
  $ sed -i 's/MaxVMs=5/MaxHourlyCost=7200 MonthlyBudget=1000/; s/^CloudNodeSet.*/& Price=3600/' $SLURM_CONF; scontrol reconfigure
  $ job=$(submit -N3 --wrap true); wait_cause $job Hourly; reason $job; scancel $job
  ReqNodeNotAvail, cannot power up: MaxHourlyCost=7200.00 leaves no room
  $ first=$(submit --wrap "$until_go"); wait_state $first RUNNING
  $ sed -i 's/MonthlyBudget=1000/MonthlyBudget=1/' $SLURM_CONF; scontrol reconfigure; eventually 'sets | grep Budget'
  $ job=$(submit --wrap true); wait_cause $job Budget; reason $job
  ReqNodeNotAvail, cannot power up: node set a: MonthlyBudget is spent
  $ touch go; wait_state $first COMPLETED; wait_no_vms
  $ cloud violations
