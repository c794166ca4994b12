X11 forwarding, with a real X server and real clients.

  $ export XAUTHORITY=$CLUSTER_DIR/authority
  $ cookie=$(mcookie); xauth -q add :0 . $cookie 2>/dev/null
  $ Xvfb -displayfd 3 -auth $XAUTHORITY -screen 0 801x601x24 -nolisten tcp -noreset 3>$CLUSTER_DIR/number >/dev/null 2>&1 & server=$!
  $ eventually '[[ -s $CLUSTER_DIR/number ]]'
  $ export DISPLAY=:$(cat $CLUSTER_DIR/number)
  $ xauth -q add $DISPLAY . $cookie; chown alice $XAUTHORITY
  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > EOF
  $ as alice srun --x11 true 2>&1 | grep -o 'X11 forwarding not.*'
  X11 forwarding not available: PrologFlags lacks X11
  $ echo PrologFlags=X11 >>$SLURM_CONF; scontrol reconfigure
  $ size='echo $SLURMD_NODENAME ${DISPLAY%:*} $(xdpyinfo | grep -o "801x601 pixels")'

Row T9: from the controller's host, and from a login host.

  $ as alice srun -Q -N2 --x11 sh -c "$size" | sort
  n1 localhost 801x601 pixels
  n2 localhost 801x601 pixels
  $ source $SCENARIO_DIR/../hosts/loopback.sh; join login "$(token --login)"
  $ on login as alice srun -Q -N2 --x11 sh -c "$size" | sort; leave_all
  n1 localhost 801x601 pixels
  n2 localhost 801x601 pixels
  $ as alice salloc -Q -N2 --x11=last srun sh -c "$size" | sort
  n1 801x601 pixels
  n2 localhost 801x601 pixels

Megabytes pass each way unchanged.

  $ as alice salloc -Q -N2 --x11 srun -N1 -w n2 python3 $(install -m 755 $SCENARIO_DIR/x_client.py . && echo x_client.py)
  the same

A job's cookie is its own, and is all that admits a client. The display outlasts the node's daemon.

  $ as alice srun -Q -w n1 --x11 sh -c 'echo $DISPLAY $XAUTHORITY >place; until [ -e go ]; do sleep 0.1; done; '"$size" >late & job=$!
  $ eventually '[[ -s place ]]'; read display authority <place
  $ stat -c '%U %a' $authority; as alice xauth -f $authority list | grep -vc $cookie
  alice 600
  1
  $ as bob env DISPLAY=$display XAUTHORITY=/dev/null xdpyinfo 2>&1 | grep -c 'unable to open'
  1
  $ xauth -q -f wrong add $display . $cookie 2>/dev/null; DISPLAY=$display XAUTHORITY=wrong xdpyinfo 2>&1 | grep -c 'unable to open'
  1
  $ cluster kill n1; cluster start n1; touch go; wait $job; cat late
  n1 localhost 801x601 pixels
  $ wait_empty; ls -A $(dirname $(dirname $authority))

Row T10: a job that did not ask for it keeps its variables, and nothing is made, cleaned up or reported.

  $ rmdir $(dirname $(dirname $authority))
  $ as alice srun -Q -w n1 sh -c "[ \$DISPLAY = $DISPLAY ]"; wait_empty
  $ [[ ! -e $(dirname $(dirname $authority)) ]]; grep -rli x11 $CLUSTER_DIR/run --include='*.log'
  [1]

Without a display nothing is submitted.

  $ DISPLAY= srun --x11 true
  srun: error: No DISPLAY variable set, cannot setup x11 forwarding.
  [1]
  $ DISPLAY=nonsense salloc --x11 true
  salloc: error: Cannot reach the X11 display nonsense: it is not of the form [host]:number[.screen]
  [1]
  $ salloc --no-shell --x11 2>&1 | grep -o 'X11 forwarding needs.*'
  X11 forwarding needs an srun or salloc that stays with the job

With home_xauthority the cookie is in the user's home while the job lasts. Only this node's daemon sees that home.

  $ echo X11Parameters=home_xauthority >>$SLURM_CONF; scontrol reconfigure
  $ install -d -o alice home; cluster kill n1
  $ unshare -m sh -c "mount --bind home ~alice && $LAUNCHER start $CLUSTER_DIR n1"
  $ as alice srun -Q -w n1 --x11 sh -c "$size; echo \$XAUTHORITY; xauth list | wc -l"
  n1 localhost 801x601 pixels
  /home/alice/.Xauthority
  1
  $ wait_empty; stat -c '%U %s' home/.Xauthority
  alice 0
  $ kill $server; wait $server
