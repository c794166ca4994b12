A join token works once, for a while, and only with the controller that made it.

  $ . "$SCENARIO_DIR/loopback.sh"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > SlurmUser=carol
  > EOF

Only root and SlurmUser make tokens and see hosts.

  $ for verb in token tokens list 'revoke n1' 'trust n1'; do as alice sluice hosts $verb; done 2>&1 | uniq -c
        5 sluice: error: Access/permission denied
  $ sluice hosts token | sed -E 's/[0-9a-f]{12,}/HEX/g; s/:[0-9]+ /:PORT /' | mask
  The controller listens on loopback only. * (glob)
  Token HEX is valid until TIME. On the new host, run:
    sluice join 127.0.0.1:PORT sluice1-HEX-HEX
  $ sluice hosts revoke-token "$(sluice hosts tokens | awk 'NR == 2 { print $1 }')"

A used token, an expired one, a revoked one and a made-up one are refused, also after a restart. The store has no secret.

  $ once=$(token); brief=$(token --lifetime 0:01); recalled=$(token --name x)
  $ sluice hosts revoke-token "$(sluice hosts tokens | awk '$6 == "x" { print $1 }')"
  $ join a "$once"
  $ cluster kill controller; cluster start controller; sleep 2
  $ for wrong in "$once" "$brief" "$recalled" "${once%-*}-$(printf '%032d' 0)" "${once:0:60}"; do join b "$wrong"; done
  sluice: error: the controller refuses: the token has been used
  sluice: error: the controller refuses: the token has expired
  sluice: error: the controller refuses: the token is unknown: it was revoked, or expired a while ago
  sluice: error: the controller refuses: the token is unknown: it was revoked, or expired a while ago
  sluice: error: that is not a whole join token; 'sluice hosts token' makes one
  [1]
  $ cat "$CLUSTER_DIR"/run/state/sluice.db* | od -An -v -tx1 | tr -d ' \n' | grep -c "${once##*-}"
  0
  [1]
  $ hosts
  a compute its-jobs connected

A controller that the token does not pin never sees the secret, which stays unused.

  $ good=$(token)
  $ echo 'ClusterName=other' >other.conf; sluice up -q --dir other --conf other.conf
  $ foreign=$(SLUICE_SOCKET=other/sluice.sock token); sluice down -q --dir other --conf other.conf
  $ join b "${foreign%-*}-${good##*-}"
  sluice: error: 127.0.0.1 is not the controller that made this token: its certificate is not of this cluster
  [1]

Nor is it spent on a mistake, or on the name of a known host. A file may hold it, as an editor saves one.

  $ join b "$good" --define 'Colour=red'
  sluice: error: *Colour* (glob)
  [1]
  $ for taken in a n1 localhost; do join b "$good" --name $taken; done
  sluice: error: the controller refuses: the name a is taken; a token from 'sluice hosts token --name a' takes it over
  sluice: error: the controller refuses: the name n1 is taken; a token from 'sluice hosts token --name n1' takes it over
  sluice: error: the controller refuses: the name localhost is taken; * (glob)
  [1]
  $ printf '\xef\xbb\xbf %s\r\n\r\n' "${good^^}" | join b -

A token may have several uses, and a host may start before the controller.

  $ twice=$(token --uses 2 --login); cluster kill controller
  $ join c "$twice" --wait 0
  sluice: error: 127.0.0.1 port *: no controller answers there (glob)
  [1]
  $ join c "$twice" & sleep 0.5; cluster start controller; wait $!
  $ join d "$twice"; join e "$twice"
  sluice: error: the controller refuses: the token has been used
  [1]
  $ eventually '! hosts | grep away'; hosts
  a compute its-jobs connected
  b compute its-jobs connected
  c login everyone connected
  d login everyone connected

A token for one name replaces the host that had it, which is cut off.

  $ join fresh "$(token --name a)"
  $ eventually 'log_of a | grep "its certificate is revoked"'
  $ wait_node a idle; as alice srun -Q -w a printenv SLUICE_SOCKET | mask
  DIR/hosts/fresh/sluice.sock

SlurmUser administers hosts and nodes as root does.

  $ join f "$(as carol sluice hosts token -q)"; as carol scontrol update NodeName=f State=DRAIN Reason=x
  $ as carol sluice hosts revoke f; hosts | grep ^f
  f compute its-jobs revoked

A joined host's folder holds no controller, and a controller's folder joins nothing.

  $ sluiced start controller --dir "$CLUSTER_DIR/hosts/b"
  sluice: error: this host has joined a cluster; run that on the controller's host
  [1]
  $ sluice join --dir "$CLUSTER_DIR/run" "$(address)" "$(token)" 2>&1 | mask
  sluice: error: DIR/run holds a cluster of its own; give --dir another folder
