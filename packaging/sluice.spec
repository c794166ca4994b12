# tools/make-package gives it the version and a finished tree.
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w6.gzdio

Name: sluice
Version: %{sluice_version}
Release: 1
Summary: Cluster workload manager with Slurm's commands
License: Apache-2.0
# The bundled libraries are neither needed from others nor offered to them.
AutoReqProv: no
Requires: libc.so.6(GLIBC_2.28)(64bit)
Conflicts: slurm

%description
Sluice runs batch and parallel jobs on one host or many. It reads Slurm's
configuration and scripts, and has accounting, REST and a dashboard built in.

%files -f %{file_list}
%defattr(-,root,root,-)
