Row I3: scrun runs a container, with its own variables, as a job.

  $ . "$SCENARIO_DIR/common.sh"; runc_conf run >"$CLUSTER_DIR/oci.conf"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > KillWait=1
  > EOF
  $ make_bundle bundle; runtime() { as alice scrun --root="$PWD/scrun" "$@"; }
  $ command_is() { edit_bundle bundle ".process.args = [\"sh\", \"-c\", \"$1\"]"; }
  $ status() { runtime state "$1" | jq -r .status; }
  $ command_is 'echo $(cat /etc/where) $FROM_BUNDLE $PATH $SLURM_CPUS_PER_TASK'
  $ SCRUN_CPUS_PER_TASK=2 SCRUN_JOB_NAME=boxed runtime create --bundle bundle --pid-file pid one >out 2>&1
  $ runtime state one | jq -r "[.id, .status, .pid == $(<pid), .bundle] | @tsv" | xargs | mask; squeue -h -O Name,NumCPUs,ContainerID | xargs
  one created true DIR/area/bundle
  boxed 2 one
  $ runtime start one; eventually '[[ $(status one) == stopped ]]'; cat out; runtime delete one; runtime state one
  inside yes /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin 2
  scrun: error: container one does not exist
  [1]

An engine learns the exit status from the process that the pid file names. Signals reach the container.

  $ cat >engine <<'EOF'
  > import ctypes, os, subprocess, sys
  > ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER
  > for words in (["create", "-b", "bundle", "--pid-file=pid"], ["start"]):
  >     subprocess.run(["scrun", "--root=scrun", *words, sys.argv[1]], check=True)
  > print("status", os.waitstatus_to_exitcode(os.waitpid(int(open("pid").read()), 0)[1]))
  > EOF
  $ command_is "trap 'exit 9' USR1; echo up; while :; do sleep 1 & wait; done"; as alice python3 engine two >out 2>/dev/null &
  $ eventually 'grep up out'; status two; runtime kill two USR1; wait; cat out
  running
  up
  status 9

Deleting ends the job, in any state.

  $ runtime create -b bundle three >/dev/null 2>&1; runtime create -b bundle three; runtime delete three
  scrun: error: container three: File exists
  $ runtime create -b bundle four >/dev/null 2>&1; runtime start four; runtime delete -f four; wait_empty; ls scrun
  two

Errors also go to the engine's log.

  $ runtime --log=log --log-format=json start ../two; jq -r .msg log; SCRUN_PARTITION=none runtime create -b bundle five 2>&1 | tail -1
  scrun: error: '../two' is no valid id of a container
  '../two' is no valid id of a container
  scrun: error: the container got no job

scrun.lua stages the bundle in and out.

  $ cat >../scrun.lua <<'EOF'
  > function slurm_scrun_stage_in(id, bundle, spool, config_file, job, user, group, variables)
  >   local config = slurm.from_json(io.open(config_file):read("a"))
  >   local status, node = slurm.remote_command("printf $SLURMD_NODENAME")
  >   if id == "refused" then return slurm.ERROR end
  >   config.process.args = {"echo", "staged", "for", node}
  >   config.root.path = bundle .. "/rootfs"
  >   local file = io.open(spool .. "/config.json", "w"); file:write(slurm.to_json(config)); file:close()
  >   slurm.set_bundle_path(spool)
  >   return slurm.SUCCESS
  > end
  > function slurm_scrun_stage_out(id, bundle, original)
  >   return slurm.allocator_command("echo " .. id .. " " .. original .. " >staged-out")
  > end
  > EOF
  $ as alice python3 engine six; mask <staged-out; runtime create -b bundle refused; wait_empty
  staged for n1
  status 0
  six DIR/area/bundle
  scrun: error: slurm_scrun_stage_in failed
