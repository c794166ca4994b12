--cpu-freq and --gpu-freq, on a stand-in for sysfs and for NVML.

  $ source $SCENARIO_DIR/host.sh
  $ for cpu in /sys/devices/system/cpu/cpu[0-9]*; do
  >   for setting in 'governor powersave' 'min_freq 800000' 'max_freq 3000000' 'setspeed <unsupported>' \
  >       'available_governors performance powersave ondemand userspace' 'available_frequencies 3000000 2400000 1800000 1200000 800000'; do
  >     put $cpu/cpufreq/scaling_${setting%% *} "${setting#* }"
  >   done
  > done
  $ nvidia 0 0 'Tesla T4'; drm 0 0x1002 0x740f
  $ amd=sys/class/drm/renderD128/device
  $ put $amd/pp_dpm_sclk '0: 500Mhz *' '1: 800Mhz' '2: 1700Mhz'; put $amd/power_dpm_force_performance_level auto
  $ echo 'NodeName=amd AutoDetect=rsmi' >$CLUSTER_DIR/gres.conf
  $ cluster_up <<EOF
  > GresTypes=gpu
  > $(this_host n1) Gres=gpu:1
  > NodeName=amd CPUs=9999 Weight=9 Gres=gpu:1
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerNode=100
  > EOF
  $ cat >policy <<'EOF'
  > #!/bin/sh
  > cd $SLUICE_HOST_ROOT/sys/devices/system/cpu/cpu$(grep Cpus_allowed_list /proc/self/status | grep -oE '[0-9]+' | head -1)/cpufreq
  > echo $(cat scaling_governor scaling_min_freq scaling_max_freq) $(grep -q userspace scaling_governor && cat scaling_setspeed)
  > EOF
  $ chmod +x policy
  $ all_policies() { cat $SLUICE_HOST_ROOT/sys/devices/system/cpu/*/cpufreq/scaling_{governor,min_freq,max_freq} | sort -u | xargs; }

A step's CPUs are set before its tasks start, and put back before it ends.

  $ for wish in 2000000 highm1 Performance low-medium:OnDemand; do as alice srun -Q --cpu-freq=$wish ./policy; done
  userspace 1800000 1800000 1800000
  userspace 2400000 2400000 2400000
  performance 800000 3000000
  ondemand 800000 1800000
  $ all_policies
  3000000 800000 powersave
  $ sacct -nP -j 1.0,4.0 -o JobID,ReqCPUFreqMin,ReqCPUFreqMax,ReqCPUFreqGov | grep -F .
  1.0|Unknown|2G|Unknown
  4.0|Low|Medium|OnDemand

A job's wish is for its steps, and not for its script.

  $ sbatch -Q --wait -o out --cpu-freq=low --wrap './policy; srun ./policy; srun --cpu-freq=high ./policy'; cat out
  powersave 800000 3000000
  userspace 800000 800000 800000
  userspace 3000000 3000000 3000000

What cannot be had is refused, or said.

  $ srun --cpu-freq=high-low true
  srun: error: Invalid --cpu-freq argument
  [255]
  $ srun --cpu-freq=PowerSave true 2>&1 | grep -o 'the governor.*'
  the governor PowerSave is not among CpuFreqGovernors
  $ salloc -Q srun --cpu-freq=low-high true 2>&1 | grep -o 'a range.*'
  a range needs a governor, or CpuFreqDef
  $ srun -Q -w amd --cpu-freq=low true
  slurmstepd: error: --cpu-freq is ignored, since this node binds no task to its CPUs

Row G8: either of a GPU's frequencies can be given alone.

  $ clocks="cd $SLUICE_HOST_ROOT/nvml/0; echo graphics=\$(cat graphics) memory=\$(cat memory)"
  $ for wish in 1000 memory=low high,memory=low,verbose; do as alice srun -Q -w n1 -G1 --gpu-freq=$wish sh -c "$clocks" 2>&1 | sort; done
  graphics=1005-1005 memory=
  graphics= memory=810-810
  GpuFreq=memory_freq:810,graphics_freq:705
  graphics=705-705 memory=810-810
  $ sh -c "$clocks"
  graphics= memory=
  $ srun -Q -w amd -G1 --gpu-freq=medium cat $SLUICE_HOST_ROOT/$amd/{power_dpm_force_performance_level,pp_dpm_sclk}
  manual
  1
  $ cat $SLUICE_HOST_ROOT/$amd/power_dpm_force_performance_level
  auto
  $ srun -Q -w amd -G1 --gpu-freq=memory=low true 2>&1 | unroot
  slurmstepd: error: cannot set the frequency of /dev/dri/renderD128: its driver offers none

The site's defaults. Even when a supervisor is killed, all is put back.

  $ printf '%s\n' CpuFreqDef=Performance GpuFreqDef=low LaunchParameters=batch_step_set_cpu_freq >>$SLURM_CONF
  $ scontrol reconfigure
  $ sbatch -Q --wait -w n1 -G1 -o out --wrap "./policy; $clocks"; cat out
  performance 800000 3000000
  graphics=210-210 memory=
  $ srun -Q -w n1 -G1 sh -c 'echo $PPID >supervisor; sleep 100' 2>/dev/null &
  $ eventually '[[ -s supervisor ]]'; sh -c "$clocks"
  graphics=210-210 memory=
  $ kill -9 $(cat supervisor)
  $ eventually '[[ $(all_policies; sh -c "$clocks") == *"800000 powersave"*"graphics= memory=" ]]' 20

So it is when the attendant is killed, which costs the step nothing else.

  $ srun -Q -w n1 -G1 sh -c 'kill -9 $(pgrep -P $PPID -x sluice-devices); echo done'
  done
  $ eventually '[[ $(all_policies; sh -c "$clocks") == *"800000 powersave"*"graphics= memory=" ]]' 20
