A federation across hosts: the cluster with standbys, and one more that joins it as docs/several-clusters.md says.

  $ . "$SCENARIO_DIR/../../scenarios/postgres/pair.sh"; start_pair DefMemPerCPU=10; make_host far 10.0.0.20
  $ on far sh -c 'mkdir -p /etc/slurm; cat >/etc/slurm/slurm.conf; sluice up -q --conf /etc/slurm/slurm.conf' <<EOF
  > ClusterName=far
  > SlurmctldHost=far(10.0.0.20)
  > NodeName=far CPUs=2
  > SlurmdParameters=config_overrides
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > EOF
  $ on far $(on a sluice clusters token | grep '^  sluice clusters join'); on a sacctmgr -Qi add federation fed clusters=centre,far
  $ linked() { eventually "on $1 sluice clusters >links && ! grep -w down links"; }
  $ for name in centre far; do on a sacctmgr -Qi modify cluster $name set features=$name; done
  $ eventually 'on far scontrol show federation | grep Features:far'

Both take jobs all the while, more than either has room for. Every third asks for the other cluster.

  $ stream() {
  >   for ((number = 1; ; ++number)); do
  >     [[ -e enough ]] && return
  >     as_on $1 alice sbatch -Q -o /dev/null -c 2 $( ((number % 3)) || echo --cluster-constraint=$2) \
  >       --wrap "echo $1.$number \$SLURM_CLUSTER_NAME >>ran; sleep 0.1" && echo $1.$number >>acknowledged
  >     (($(wc -l <acknowledged) < $(wc -l <ran) + 20)) || sleep 0.5
  >   done
  > }
  $ install -m 666 /dev/null ran; touch acknowledged; stream b far & one=$!; stream far centre & other=$!
  $ crossings() { grep -c "^$1" ran; }
  $ both_ways() {
  >   eventually "((\$(crossings 'b.* far') > $(crossings 'b.* far') && \$(crossings 'far.* centre') > $(crossings 'far.* centre')))"
  > }
  $ both_ways

The link is cut for a moment, and then until both have given it up. Each goes on with its own jobs.

  $ unplug far; sleep 3; plug far; both_ways
  $ unplug far; eventually 'on far sluice clusters | grep -w down && on a sluice clusters | grep -w down'
  $ eventually "((\$(crossings 'b.* centre') > $(crossings 'b.* centre') && \$(crossings 'far.* far') > $(crossings 'far.* far')))"
  $ plug far; linked far; both_ways

The far controller hangs, and dies. The leader dies, and the link follows its standby, and then follows it back.

  $ signal far STOP; sleep 3; signal far CONT; both_ways
  $ signal far KILL; on far sluice up -q; both_ways
  $ signal a KILL; wait_leader b; both_ways
  $ on a sluice up -q; wait_leader a; both_ways

Every job has run, once.

  $ touch enough; wait $one $other
  $ eventually '{ on a squeue -ha --local && on far squeue -ha --local; } >queue && [[ ! -s queue ]]' 120
  $ cut -d' ' -f1 ran | sort | diff - <(sort acknowledged)
