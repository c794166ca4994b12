The Debian package, in a root that has only what it depends on.

  $ . $SCENARIO_DIR/roots.sh; mkdir made; make_package made; ls made | sed "s/$(sed -n 's/^project(sluice VERSION \([^ ]*\).*/\1/p' $project/CMakeLists.txt)/VERSION/"
  sluice-VERSION-1.x86_64.rpm
  sluice-VERSION-linux-x86_64.tar.gz
  sluice_VERSION_amd64.deb
  $ make_root lib/x86_64-linux-gnu $(dpkg -L libc6 libssl3 | grep -E 'gnu/[^/]*\.so\.[0-9]+$')

It has no scripts, and runs wherever it is unpacked, for an ordinary user too.

  $ dpkg-deb --ctrl-tarfile made/*.deb | tar -t | xargs; dpkg -x made/*.deb "$root/tmp/any where"
  ./ ./control
  $ inside 'PATH="/tmp/any where/usr/bin:$PATH"; sluice up -q && srun -Q id -un; sluice down -q' dora; rm -r "$root/tmp/any where"
  dora

Installed, upgraded, removed and installed again.

  $ mkdir -p $root/var/lib/dpkg; manage() { dpkg --root $root --log /dev/null --force-depends "$@" >dpkg.log 2>&1 || cat dpkg.log; }
  $ manage -i made/*.deb; inside 'sluice up -q'; grep ^ExecStart= $root/usr/lib/systemd/system/slurmctld.service
  ExecStart=/usr/bin/slurmctld -D $SLURMCTLD_OPTIONS
  $ survives 'manage -i made/*.deb' 'manage --purge sluice' 'manage -i made/*.deb'
  RUNNING
  /var/lib/sluice/state/sluice.db
  began
  ended
  dora COMPLETED

The manual pages and completions, each in its own program.

  $ share=$root/usr/share; MANWIDTH=120 man --warnings -M $share/man sbatch | grep -A1 -- '--job-name' | xargs
  -J, --job-name=NAME name of the job
  $ for page in $share/man/man?/*; do zcat $page | groff -man -ww -z; done
  $ fish -c "set fish_complete_path $share/fish/vendor_completions.d; set PATH $root/usr/bin; complete -C 'sbatch --job-n'; complete -C 'sluice down --k'" | cut -f1
  --job-name
  --kill-jobs
  $ cat >complete.exp <<EOF
  > log_user 0; set timeout 60; spawn zsh -f
  > send "fpath=($share/zsh/vendor-completions \\\$fpath); autoload compinit; compinit -uD\r"
  > foreach {typed wanted} {"sbatch --job-n" "ame" "sluice rest" "ore" "sluice down --k" "ill-jobs"} {
  >   send "\$typed\t"; expect \$wanted { puts \$wanted }; send "\025"
  > }
  > EOF
  $ expect complete.exp
  ame
  ore
  ill-jobs
