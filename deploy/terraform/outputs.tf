output "controller" {
  value = google_compute_instance.controller.name
}

output "login_hosts" {
  value = google_compute_instance.login[*].name
}

output "slurm_conf" {
  description = "The controller's slurm.conf."
  value       = local.slurm_conf
}

output "startup_scripts" {
  description = "What the controller and the login hosts run at each boot."
  value       = { controller = local.controller_script, login = local.login_host_script }
}
