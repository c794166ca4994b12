Each kill of the controller has a job of its own.

  $ kills() { python3 -B $SCENARIO_DIR/../cloud/kills.py "$@"; }
  $ kills mpi --each; kills flex --each; kills tpu --each
  \d+ kills; nothing leaked, doubled or touched (re)
  \d+ kills; nothing leaked, doubled or touched (re)
  \d+ kills; nothing leaked, doubled or touched (re)

One job meets them all.

  $ kills flex; kills tpu
  \d+ kills; nothing leaked, doubled or touched (re)
  \d+ kills; nothing leaked, doubled or touched (re)

make demo-cloud

  $ python3 -B $SCENARIO_DIR/../cloud/demo.py | tail -1
  == All 3 jobs and * VMs are accounted for. (glob)

make package: its programs find their libraries in it.

  $ $SCENARIO_DIR/../../tools/make-package sluice.tar.gz 2>/dev/null | grep -cE '^[0-9a-f]{64}$'
  1
  $ tar -xzf sluice.tar.gz; bin/sluiced --version; ldd bin/sluiced | grep -c 'libjwt.*bundled'
  sluiced * (glob)
  1
