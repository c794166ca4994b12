A slow user directory delays only the request that needs it.

  $ cat >$CLUSTER_DIR/slow.c <<EOF
  > #define _GNU_SOURCE
  > #include <dlfcn.h>
  > #include <pwd.h>
  > #include <unistd.h>
  > int getpwuid_r(uid_t uid, struct passwd *entry, char *text, size_t size, struct passwd **found) {
  >   while (uid == $(id -u carol) && access("$CLUSTER_DIR/answer", F_OK) != 0) usleep(50000);
  >   return ((typeof(&getpwuid_r))dlsym(RTLD_NEXT, "getpwuid_r"))(uid, entry, text, size, found);
  > }
  > EOF
  $ cc -shared -fPIC -o $CLUSTER_DIR/slow.so $CLUSTER_DIR/slow.c
  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ cluster kill controller; LD_PRELOAD=$CLUSTER_DIR/slow.so cluster start controller
  $ as carol sbatch -Q -J slow --wrap true & sleep 0.5
  $ as alice sbatch -Q -W -J quick --wrap true; as carol squeue -h -t all -o '%j %T'
  quick COMPLETED
  $ touch $CLUSTER_DIR/answer; wait $!; wait_state 2 COMPLETED; squeue -h -t all -j 2 -o '%j %u'
  slow carol
