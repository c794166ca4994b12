The PAM module, in real PAM with a configuration folder of the test's own.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > PrologFlags=Contain
  > ProctrackType=proctrack/cgroup
  > EOF
  $ mkdir pam.d
  $ stack() { printf '%s\n' "account [success=done ignore=ignore default=die] $CLUSTER_DIR/lib/sluice/pam_slurm_adopt.so socket=$CLUSTER_DIR/run/sluice.sock nodename=n2 $*" \
  >   'account optional pam_echo.so the next module' 'account required pam_permit.so' | tee pam.d/login >pam.d/sshd; }
  $ login() { python3 $SCENARIO_DIR/pam_login.py $PWD/pam.d sshd "$@"; }
  $ where=(sh -c 'echo $SLURM_JOB_ID $(grep -o "job_[0-9]*" /proc/self/cgroup | sort -u)')

Only a user with a job on this node gets in.

  $ stack
  $ as alice sbatch -Q -w n1 --wrap 'sleep 100'; as bob sbatch -Q -w n2 --wrap 'touch 2; sleep 100'; eventually '[[ -e 2 ]]'
  $ login alice
  Access denied by pam_slurm_adopt: you have no active jobs on this node
  Permission denied
  $ login bob "${where[@]}"
  Success
  2 job_2

Root and other services are left to the rest of the stack.

  $ login root
  the next module
  Success
  $ python3 $SCENARIO_DIR/pam_login.py $PWD/pam.d login alice
  the next module
  Success
  $ stack action_no_jobs=ignore; login alice
  the next module
  Success
  $ stack action_no_jobs=perhaps; login bob
  Access denied by pam_slurm_adopt: its options are wrong
  Permission denied

The login ends with the job.

  $ stack; login bob sh -c 'touch inside; exec sleep 100' >/dev/null 2>&1 & guest=$!
  $ eventually '[[ -e inside ]]'; scancel 1 2; wait $guest
  [137]
  $ wait_empty

Of several jobs it is the one that made the connection, here from another node; or else the newest.

  $ as alice sbatch -Q -N2 --wrap 'touch 3; until [ -s port ]; do sleep 0.1; done; bash -c "exec 3<>/dev/tcp/127.0.0.1/$(cat port); sleep 100"'
  $ as alice sbatch -Q -w n2 --wrap 'touch 4; sleep 100'; eventually '[[ -e 3 && -e 4 ]]'
  $ login alice --accept port "${where[@]}"
  Success
  3 job_3
  $ login alice "${where[@]}"
  Success
  4 job_4
  $ stack action_unknown=deny; login alice
  Access denied by pam_slurm_adopt: you have several jobs on this node, and none of them made this connection
  Permission denied

Only root may have a process adopted.

  $ as alice sluice adopt-login n2 $(id -u alice) $$ guess '' 0 0 | head -1
  failed

Without the node's daemon nobody gets in, unless the site chooses otherwise.

  $ scancel 3 4; wait_empty
  $ stack socket=$PWD/none action_generic_failure=ignore; login alice
  the next module
  Success
  $ stack socket=$PWD/none; login alice | cut -d: -f1,2
  Access denied by pam_slurm_adopt: the node's daemon cannot be asked
  Permission denied

UsePAM: a session sets the limits of scripts and tasks. Only this node's daemon sees the test's /etc/pam.d.

  $ printf '%s\n' 'alice hard nofile 300' 'alice soft nofile 200' >limits.conf
  $ printf '#!/bin/sh\necho $PAM_TYPE $PAM_USER >>%s/sessions\n[ $PAM_USER != carol ]\n' $PWD >note; chmod +x note
  $ printf '%s\n' 'auth required pam_permit.so' "session required pam_limits.so conf=$PWD/limits.conf" "session required pam_exec.so $PWD/note" >pam.d/slurm
  $ printf '%s\n' UsePAM=1 PropagateResourceLimits=NONE >>$SLURM_CONF; scontrol reconfigure; cluster kill n1
  $ unshare -m sh -c "mount --bind pam.d /etc/pam.d && $LAUNCHER start $CLUSTER_DIR n1"
  $ as alice srun -Q -w n1 sh -c 'ulimit -Sn; ulimit -Hn'; cat sessions
  200
  300
  open_session alice
  close_session alice
  $ as alice sbatch -Q -w n1 --wait -o out --propagate=NOFILE --wrap 'ulimit -Sn'; cat out
  300
  $ as carol srun -Q -w n1 true 2>&1 | grep -o 'PAM refuses a session'
  PAM refuses a session
