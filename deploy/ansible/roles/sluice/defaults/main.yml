---
# Any of client, controller, node and login.
sluice_roles: [client]
# A system user for SlurmUser, as NAME or NAME:UID.
sluice_user: ""
# The address that a node or login host joins, and a file on that host with the token.
sluice_controller: ""
sluice_token_file: ""
# A slurm.conf on this host, or its folder, to apply. Set it on one host only.
sluice_config: ""
# Whether that removes the accounts, QOS and reservations that are not declared.
sluice_prune: false
sluice_manage_services: true
# Where the host's files are, if it is an image.
sluice_root: /
sluice_program: sluice
