A malformed or oversized message gets an error or a closed connection, and changes nothing.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ sbatch -Q -H --wrap true
  $ cat >garble.py <<'EOF'
  > import random, socket, struct, sys
  > def ask(data):
  >     with socket.socket(socket.AF_UNIX) as link:
  >         link.connect(sys.argv[1])
  >         link.sendall(data)
  >         return link.recv(4096)
  > dice = random.Random(1)
  > for _ in range(500):
  >     body = b"\x08\x01\x1a" + dice.randbytes(dice.randrange(1, 40))
  >     assert ask(struct.pack("<I", len(body)) + body)
  > print(b"garbled" in ask(struct.pack("<I", 2) + b"\x1a\x7f"), ask(struct.pack("<I", 1 << 31)))
  > EOF
  $ python3 garble.py $CLUSTER_DIR/sluice.sock; squeue -h -o '%i %r'
  True b''
  1 JobHeldUser
