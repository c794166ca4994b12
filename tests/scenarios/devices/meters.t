The use of GPUs, energy and profiles, from stand-ins.

  $ source $SCENARIO_DIR/host.sh
  $ nvidia 0 0 'Tesla T4'; nvidia 1 1 'Tesla T4'
  $ zone() { put sys/class/powercap/intel-rapl:$1/name $2; put sys/class/powercap/intel-rapl:$1/energy_uj ${3}000000; put sys/class/powercap/intel-rapl:$1/max_energy_range_uj 10000000000; }
  $ zone 0 package-0 9500; zone 0:0 core 100; zone 0:1 dram 100
  $ python3 $SCENARIO_DIR/influx.py $CLUSTER_DIR/port $CLUSTER_DIR/writes >/dev/null 2>&1 & influx=$!
  $ eventually '[[ -s $CLUSTER_DIR/port ]]'
  $ cluster_up <<EOF
  > GresTypes=gpu
  > NodeName=g1 CPUs=99 RealMemory=1000 Gres=gpu:2
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > JobAcctGatherFrequency=1
  > EOF

Row G9: a site that does not track their use never opens the driver for a job.

  $ rm $SLUICE_HOST_ROOT/nvml/opened; srun -Q -G1 true; ls $SLUICE_HOST_ROOT/nvml
  0
  1

With gres/gpu tracked, the total is the sum over tasks, and the average their mean. Others' processes do not count.

  $ printf '%s\n' AccountingStorageTRES=gres/gpu AcctGatherProfileType=acct_gather_profile/influxdb \
  >   AcctGatherEnergyType=acct_gather_energy/rapl AcctGatherNodeFreq=1 >>$SLURM_CONF
  $ printf '%s\n' ProfileInfluxDBHost=127.0.0.1:$(cat $CLUSTER_DIR/port) ProfileInfluxDBDatabase=jobs ProfileInfluxDBUser=me \
  >   'ProfileInfluxDBPass=a&b' ProfileInfluxDBFrequency=0 >$CLUSTER_DIR/acct_gather.conf
  $ scontrol reconfigure
  $ scontrol show config | grep -o 'gres/gpu,.*'
  gres/gpu,gres/gpumem,gres/gpuutil
  $ cat >burn <<'EOF'
  > #!/bin/bash
  > (until [[ -e stop ]]; do sleep 0.1; done) &
  > printf '%s\n' "$! $((1000 + 2000 * SLURM_PROCID)) $((40 + 50 * SLURM_PROCID))" '1 7777 7' >$SLUICE_HOST_ROOT/nvml/$SLURM_STEP_GPUS/processes
  > wait
  > EOF
  $ chmod +x burn
  $ srun -Q -n2 --gpus-per-task=1 --profile=task,energy --acctg-freq=energy=1 ./burn & step=$!
  $ gpus() { grep -oE 'gres/gpumem=[^,]*,gres/gpuutil=[^,]*'; }
  $ eventually 'sstat -nP -j 2.0 -o TRESUsageInTot | grep -F gres/gpumem=4000M,gres/gpuutil=130' 20

A package's counter wraps. Its cores are a part of it, but its memory is not.

  $ zone 0 package-0 500; zone 0:0 core 900; zone 0:1 dram 350
  $ sstat -nP -j 2.0 -o ConsumedEnergy,ConsumedEnergyRaw
  1.25K|1250
  $ eventually 'scontrol show node g1 | grep -E "AveWatts=[1-9]"' 20
  $ eventually 'grep -E "^Power,job=2,step=0,task=0,host=g1 value=[1-9]" $CLUSTER_DIR/writes' 20

The figures outlast the node's daemon.

  $ cluster kill g1; cluster start g1
  $ touch stop; wait $step; wait_empty
  $ sacct -nP -j 2.0 -o TRESUsageInTot,TRESUsageInAve,TRESUsageInMax,TRESUsageInMinTask | gpus
  gres/gpumem=4000M,gres/gpuutil=130
  gres/gpumem=2000M,gres/gpuutil=65
  gres/gpumem=3000M,gres/gpuutil=90
  gres/gpumem=0,gres/gpuutil=0
  $ sacct -nP -j 2 -o JobID,ConsumedEnergyRaw,AllocTRES
  2|1250|billing=2,cpu=2,energy=1250,gres/gpu=2,mem=20M,node=1
  2.0|1250|cpu=2,gres/gpu=2,mem=20M,node=1
  $ sacct -j 2 --json | jq -c '.jobs[0].steps[0] | [.statistics.energy.consumed.number, (.tres.requested.total[] | select(.name == "gpuutil").count)]'
  [1250,130]

Row G10: the profile has the true utilisation.

  $ grep ^/ $CLUSTER_DIR/writes | sort -u
  /write?precision=s&db=jobs&u=me&p=a%26b
  $ grep -E '^GPU.* value=[1-9]' $CLUSTER_DIR/writes | sed -E 's/ [0-9]{10}$//' | sort -u
  GPUMemMB,job=2,step=0,task=0,host=g1 value=1000.00
  GPUMemMB,job=2,step=0,task=1,host=g1 value=3000.00
  GPUUtilization,job=2,step=0,task=0,host=g1 value=40.00
  GPUUtilization,job=2,step=0,task=1,host=g1 value=90.00

Grouped fields, for a script, by the site's default. GPUs' energy is that of the job's own.

  $ printf '%s\n' ProfileInfluxDBDefault=Task ProfileInfluxDBFlags=grouped_fields ProfileInfluxDBExtraTags=cluster,user >>$CLUSTER_DIR/acct_gather.conf
  $ sed -i s,/rapl,/gpu, $SLURM_CONF; scontrol reconfigure; rm stop
  $ as alice sbatch -Q -G1 --wrap 'until [ -e stop ]; do sleep 0.1; done'
  $ eventually 'grep job=3 $CLUSTER_DIR/writes' 20
  $ grep -m1 job=3 $CLUSTER_DIR/writes | sed -E 's/=[0-9]+\.[0-9]{2}//g; s/ [0-9]+$//'
  task,job=3,step=-5,task=0,host=g1,cluster=test,user=alice CPUFrequency,CPUTime,CPUUtilization,RSS,VMSize,Pages,ReadMB,WriteMB,GPUMemMB,GPUUtilization

A database that has gone costs the profile, and not the job.

  $ kill $influx; wait $influx 2>/dev/null
  [143]
  $ put nvml/0/millijoules 5300000; put nvml/1/millijoules 9000000
  $ touch stop; wait_empty
  $ sacct -nP -j 3 -o JobID,State,ConsumedEnergy
  3|COMPLETED|300
  3.batch|COMPLETED|300
  $ srun -Q sleep 1.5; grep -rhoa 'step 4.0: .*cannot be reached' $CLUSTER_DIR/run --include='*.log' | sed -E 's/:[0-9]+ / /'
  step 4.0: some of its profile is lost: InfluxDB at 127.0.0.1 cannot be reached
