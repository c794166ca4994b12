The RPM and the archive, in a root whose only library is glibc 2.28.

  $ . $SCENARIO_DIR/roots.sh; make_package sluice.rpm; make_package sluice.tar.gz
  $ make_root lib64 $($project/tools/unpack-old-glibc)/*.so.*; inside /lib64/libc.so.6 | grep -o 'version 2.28'
  version 2.28
  $ manage() { rpm --root $root --nodeps "$@" 2>rpm.log || cat rpm.log; }
  $ manage -i sluice.rpm; inside 'sluice up -q'
  $ survives 'manage -U --force sluice.rpm' 'manage -e sluice' 'manage -i sluice.rpm'
  RUNNING
  /var/lib/sluice/state/sluice.db
  began
  ended
  dora COMPLETED
  $ inside 'sluice down -q'; manage -e sluice; rm -r $root/var/lib/sluice

Every program and library of the archive finds all of its symbols.

  $ mkdir -p $root/opt/sluice; tar -C $root/opt/sluice -xf sluice.tar.gz; ls $root/opt/sluice | xargs
  bin include lib share
  $ inside 'for file in $(find /opt/sluice/bin /opt/sluice/lib/sluice -type f ! -name "pam_*"); do
  >   LD_TRACE_LOADED_OBJECTS=1 LD_BIND_NOW=1 LD_WARN=1 /lib64/ld-linux-x86-64.so.2 $file 2>&1 | grep "not found\|undefined"
  > done; true'

What is loaded on demand works too: libpq, Lua, hwloc, PMIx and libcurl. The last two get clients from this machine.

  $ $project/tools/test-postgres start $root/postgres >/dev/null; trap "kill -KILL $root_pid; $project/tools/test-postgres stop $root/postgres" EXIT
  $ cat >$root/etc/slurm/slurm.conf <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES DefMemPerCPU=100
  > JobSubmitPlugins=lua
  > StoreUrl=postgresql://sluice@/sluice?host=/postgres
  > EOF
  $ cat >$root/etc/slurm/job_submit.lua <<EOF
  > function slurm_job_submit(job) job.comment = _VERSION .. " " .. math.floor(2 ^ 10); return slurm.SUCCESS end
  > function slurm_job_modify() return slurm.SUCCESS end
  > EOF
  $ cc -o $root/bin/client $SCENARIO_DIR/pmix_client.c $(pkg-config --cflags --libs pmix); cp /usr/bin/curl $root/bin
  $ bundled=/opt/sluice/lib/sluice/bundled; $project/packaging/retarget $root$bundled/libsluice-old-glibc.so $root/bin/{client,curl}
  $ for program in client curl; do patchelf --force-rpath --set-rpath $bundled $root/bin/$program; done
  $ inside 'slurmctld && slurmd -N n1 && slurmd -N n2; slurmd -C | grep -c CPUs='
  1
  $ inside 'srun -Q -N2 -n4 --mpi=pmix client | sort | xargs; sacct -nXP -o Comment' dora
  rank 0 rank 1 rank 2 rank 3
  Lua 5.4 1024
  $ $project/tools/test-postgres sql $root/postgres 'SELECT count(*) FROM steps'
  1
  $ inside 'export $(scontrol token); curl -sS -H "Authorization: Bearer $SLURM_JWT" $(sluice web --address)/slurm/v0.0.45/ping' | jq -r '.pings[0].responding'
  true

An exception, which unwinds through the stand-in for _dl_find_object.

  $ echo 'int main() { try { throw 7; } catch (int status) { return status; } }' | c++ -x c++ -static-libstdc++ -static-libgcc -o $root/bin/throws -
  $ $project/packaging/retarget $root$bundled/libsluice-old-glibc.so $root/bin/throws; inside "LD_LIBRARY_PATH=$bundled throws"
  [7]
