The controller is killed before and after each call to the cloud.

  $ python3 -B $SCENARIO_DIR/../../cloud/kills.py mpi
  \d+ kills; nothing leaked, doubled or touched (re)
