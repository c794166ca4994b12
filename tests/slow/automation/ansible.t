Debian's Ansible runs the role against a temporary root. No service manager is involved.

  $ . "$SCENARIO_DIR/site.sh"
  $ cat >play.yml <<'END'
  > - hosts: localhost
  >   gather_facts: false
  >   roles: [sluice]
  >   tasks:
  >     - ansible.builtin.debug: {msg: "cluster {{ sluice_facts.cluster }}"}
  > END
  $ play() {
  >   ANSIBLE_ROLES_PATH=$ROOT/deploy/ansible/roles /usr/bin/ansible-playbook -i localhost, -c local play.yml \
  >     -e ansible_python_interpreter=/usr/bin/python3 -e "{sluice_manage_services: false, $vars}" "$@" </dev/null >said 2>&1
  >   grep ^localhost said | field changed failed | paste -sd ' '
  > }
  $ vars="sluice_roles: [controller], sluice_root: $PWD/image, sluice_config: $PWD/site"

With --check nothing changes, and neither does anything in a second run.

  $ play --check; ls image; sinfo -h -o %l
  changed=2 failed=0
  infinite
  $ play; ls image/var/lib/sluice; sinfo -h -o %l; sacctmgr -nP show account physics format=account
  changed=2 failed=0
  keys
  log
  state
  1:00:00
  physics
  $ play; grep -o 'cluster test' said; sluice versions | mask | tail -1
  changed=0 failed=0
  cluster test
        1* TIME root             4 Ansible

It undoes drift, and a bad file or role fails the run.

  $ scontrol update PartitionName=main MaxTime=5; play; sinfo -h -o %l
  changed=1 failed=0
  1:00:00
  $ echo Nonsense=1 >>site/slurm.conf; play; grep -o "unknown key 'Nonsense'" said | uniq
  changed=0 failed=1
  unknown key 'Nonsense'
  $ vars="sluice_roles: [database], sluice_root: $PWD/image"; play
  changed=0 failed=1

A node joins once.

  $ vars="sluice_roles: [node], sluice_root: $PWD/worker, sluice_controller: '$ADDRESS', sluice_token_file: $PWD/secret"
  $ play; play; sluice hosts | wc -l
  changed=1 failed=0
  changed=0 failed=0
  2
