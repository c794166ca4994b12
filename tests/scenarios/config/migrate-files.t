The part of sluice migrate that needs no Slurm. tests/slow/migrate.t has the rest.

  $ cluster_up <<<'ClusterName=unused'
  $ migrate() { sluice migrate --dir $PWD/cluster "$@" 2>&1 | sed "s|$PWD/||g"; return ${PIPESTATUS[0]}; }
  $ mkdir -p old/parts
  $ printf '%s\r\n' $'\xef\xbb\xbfstatesavelocation = /var/spool/slurm' 'SlurmctldPort=6817 TreeWidth=9 # SlurmdLogFile=x' \
  >   "Include $PWD/old/parts/*.conf" 'Include ../shared.conf' 'SwitchType=switch/hpe_slingshot' >old/site.conf
  $ echo 'SlurmdSpoolDir="/var/spool/a b"' >old/parts/spool.conf; echo NodeName=n1 >shared.conf; echo notes >old/README
  $ echo StoragePass=secret >old/slurmdbd.conf; chmod 600 old/slurmdbd.conf; find old -type f -exec cksum {} + >before
  $ migrate --files-only old/site.conf new
  Configuration:
    Copied: parts/spool.conf, slurm.conf, slurmdbd.conf.
    parts/spool.conf: SlurmdSpoolDir is left out, since it is Slurm's.
    slurm.conf: StateSaveLocation is left out, since it is Slurm's.
    slurm.conf: SlurmctldPort is 7817, so that both controllers can run.
  Not needed, or under another name:
    slurm.conf:2: note: TreeWidth is not needed: it tunes Slurm's internals
    slurmdbd.conf:1: note: StoragePass is not needed: the controller keeps the records itself
  Without effect, or doubtful:
    slurm.conf: warning: no PartitionName line defines a partition
  Settings that do not carry over:
    slurm.conf:5: warning: SwitchType=switch/hpe_slingshot would not be enforced, so the daemons refuse it: this release has no interconnect plugins
  sluice: error: the daemons would not start with those settings. Change them in new, and run this again
  [1]
  $ tr -d '\r' <new/slurm.conf | sed "s|$PWD/||; 1d"; stat -c %a new/slurmdbd.conf
   TreeWidth=9 # SlurmdLogFile=x
  Include new/parts/*.conf
  Include shared.conf
  SwitchType=switch/hpe_slingshot
  
  SlurmctldPort=7817
  600

An edit of the copy stays.

  $ sed -i /SwitchType/d new/slurm.conf; migrate --files-only old/site.conf new | sed -n 2p
    Kept as they are there: parts/spool.conf, slurm.conf, slurmdbd.conf.
  $ cksum $(cut -d' ' -f3 before) | diff before -; ls old cluster 2>/dev/null | xargs
  old: README parts site.conf slurmdbd.conf

It will not share a place with Slurm.

  $ echo SlurmdLogFile=/var/log/slurmd.log >>shared.conf; migrate -q --files-only old/site.conf new
  sluice: error: the copy's SlurmdLogFile is Slurm's, /var/log/slurmd.log; give it another
  [1]
  $ migrate old/site.conf old/; migrate old new; migrate --since=soon old/site.conf new
  sluice: error: the copy needs a folder of its own, since Slurm's files stay as they are
  sluice: error: old is no file; name Slurm's slurm.conf
  sluice: error: --since takes a time such as 2024-01-01
  [1]
  $ sed -i 2d shared.conf; migrate -q --slurm-bin $CLUSTER_DIR/bin old/site.conf new | mask
  sluice: error: DIR/bin has no scontrol of Slurm's
