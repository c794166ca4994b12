---
- name: Prepare the host
  ansible.builtin.command:
    argv: >-
      {{ [sluice_program, 'setup', '--root', sluice_root] + sluice_roles
         + (['--user', sluice_user] if sluice_user else [])
         + (['--join', sluice_controller, '--token-file', sluice_token_file] if sluice_controller else [])
         + (['--dry-run'] if ansible_check_mode else []) }}
  check_mode: false
  register: sluice_setup
  changed_when: sluice_setup.stdout != 'No changes.'
  failed_when: sluice_setup.rc != 0 and not sluice_setup.stdout.startswith('would ') or sluice_setup.rc == 1

- name: Keep the daemons running
  ansible.builtin.systemd:
    name: "{{ item.unit }}"
    state: started
    daemon_reload: "{{ sluice_setup is changed }}"
  loop:
    - unit: sluice-controller
      wanted: "{{ 'controller' in sluice_roles }}"
    - unit: sluice-node
      wanted: "{{ 'node' in sluice_roles or ('login' in sluice_roles and 'controller' not in sluice_roles) }}"
  when: sluice_manage_services and item.wanted and not (ansible_check_mode and sluice_setup is changed)

# A controller that has just been started needs a moment.
- name: Gather facts
  ansible.builtin.command:
    argv: ["{{ sluice_program }}", facts, --json]
  check_mode: false
  register: sluice_facts_output
  changed_when: false
  until: ansible_check_mode or not sluice_config or 'cluster' in sluice_facts_output.stdout | from_json
  retries: 30
  delay: 2

- name: Keep them as sluice_facts
  ansible.builtin.set_fact:
    sluice_facts: "{{ sluice_facts_output.stdout | from_json }}"

- name: Apply the configuration
  ansible.builtin.command:
    argv: >-
      {{ [sluice_program] + (['plan'] if ansible_check_mode else ['apply', '--message', 'Ansible'])
         + (['--prune'] if sluice_prune else []) + [sluice_config] }}
  check_mode: false
  register: sluice_apply
  changed_when: not sluice_apply.stdout.startswith('No changes.')
  failed_when: sluice_apply.rc not in [0, 2]
  when: sluice_config | length > 0 and 'cluster' in sluice_facts
