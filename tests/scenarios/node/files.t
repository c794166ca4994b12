A job's files and folder: what is made, and what the record says when something cannot be opened.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > KillWait=1
  > SchedulerParameters=requeue_delay=0
  > SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
  > EOF
  $ why() { wait_state $1 FAILED; scontrol show job $1 | grep -o 'SystemComment=.*' | mask; }

Missing folders are made, as the user and under the job's umask.

  $ (umask 027; as alice sbatch -Q -W -o a/b/%j.out -e c/%j/err --wrap 'echo out; echo err >&2'); grep -r . a c; stat -c '%n %U %a' a a/b a/b/1.out
  a/b/1.out:out
  c/1/err:err
  a alice 750
  a/b alice 750
  a/b/1.out alice 640

Nothing runs, and nothing is opened with more than the user's rights.

  $ mkdir -m 755 locked; echo kept >locked/file; (umask 077; echo secret >secret); ln -s locked/file link; touch plain
  $ bad() { why $(as alice sbatch --parsable "$@" --wrap 'touch $SLURM_SUBMIT_DIR/ran'); }
  $ bad -o locked/x.out; bad -o locked/deep/x.out; bad -e locked/file; bad -o plain/x; bad -o a; bad -i secret; bad -i absent
  SystemComment=cannot open DIR/area/locked/x.out: Permission denied
  SystemComment=cannot make the folder of DIR/area/locked/deep/x.out: Permission denied
  SystemComment=cannot open DIR/area/locked/file: Permission denied
  SystemComment=cannot open DIR/area/plain/x: Not a directory
  SystemComment=cannot open DIR/area/a: Is a directory
  SystemComment=cannot open DIR/area/secret: Permission denied
  SystemComment=cannot open DIR/area/absent: No such file or directory
  $ bad -o link; cat locked/file
  SystemComment=cannot open DIR/area/link: Permission denied
  kept

Nor does a job learn the layout of its supervisor's memory.

  $ bad -i /proc/self/maps
  SystemComment=cannot open /proc/self/maps: Permission denied

A missing working folder is not made for the output's sake, and the job does not run elsewhere.

  $ bad -D nowhere; ls -d nowhere ran 2>&1 | grep -c 'No such file'
  SystemComment=cannot enter the working folder DIR/area/nowhere: No such file or directory
  2
  $ as alice srun -Q -D nowhere touch $PWD/ran 2>&1 | grep -o 'cannot enter.*' | mask; test -e ran
  cannot enter the working folder DIR/area/nowhere: No such file or directory
  [1]

A path that blocks holds up nothing else, and its job can be cancelled.

  $ mkfifo -m 666 fifo; id=$(as alice sbatch --parsable -o fifo --wrap true); wait_state $id RUNNING
  $ sbatch -Q -W -o /dev/null --wrap true; scancel $id; wait_state $id CANCELLED

An interpreter that is missing is named in the output.

  $ printf '#!/no/such/shell\n' >odd; sbatch -Q -W -o odd.out odd; echo $?; grep -o 'execve.*' odd.out | sed 's/: [^:]*:/: SCRIPT:/'
  2
  execve(): SCRIPT: No such file or directory

A later attempt appends, unless told otherwise, and each says why it was ended.

  $ again() {
  >   id=$(sbatch --parsable -o $1 "${@:2}" --wrap 'echo attempt ${SLURM_RESTART_COUNT:-0}; exec sleep 300')
  >   eventually "grep 'attempt 0' $1"; scontrol requeue $id; eventually "grep 'attempt 1' $1"
  >   scancel $id; wait_state $id CANCELLED; mask <$1 | sed "s/JOB $id /JOB N /"
  > }
  $ again appended
  attempt 0
  slurmstepd: error: *** JOB N ON n1 CANCELLED AT TIME DUE TO JOB REQUEUE ***
  attempt 1
  slurmstepd: error: *** JOB N ON n1 CANCELLED AT TIME ***
  $ again truncated --open-mode=truncate
  attempt 1
  slurmstepd: error: *** JOB N ON n1 CANCELLED AT TIME ***
