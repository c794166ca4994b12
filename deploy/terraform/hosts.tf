resource "google_compute_address" "controller" {
  project      = var.project
  name         = "${var.cluster_name}-controller"
  region       = local.region
  subnetwork   = google_compute_subnetwork.cluster.id
  address_type = "INTERNAL"
}

resource "google_compute_disk" "data" {
  project = var.project
  name    = "${var.cluster_name}-data"
  zone    = var.zones[0]
  type    = "pd-balanced"
  size    = var.data_disk_gb
  # Users' files and the cluster's keys: a snapshot stays behind if it is ever deleted.
  create_snapshot_before_destroy = true
}

locals {
  # OS Login gives each user one uid on every VM.
  metadata = { enable-oslogin = "TRUE", enable-guest-attributes = "TRUE" }

  slurm_conf = templatefile("${path.module}/templates/slurm.conf.tftpl", {
    cluster        = var.cluster_name
    project        = var.project
    zones          = join(",", var.zones)
    controller     = google_compute_address.controller.address
    package        = local.package_url
    package_sha256 = local.package_sha256
    login_account  = google_service_account.role["login"].email
    node_sets      = var.node_sets
    templates      = { for name, template in google_compute_instance_template.node : name => template.name }
    databases      = google_sql_database_instance.store[*].private_ip_address
    datasets       = google_bigquery_dataset.jobs[*].dataset_id
    extra_config   = var.extra_config
  })

  controller_script = templatefile("${path.module}/templates/controller.sh.tftpl", {
    package        = local.package_url
    package_sha256 = local.package_sha256
    subnet_range   = var.subnet_range
    login_script   = local.login_script
    slurm_conf     = base64encode(local.slurm_conf)
    secret         = join("", google_secret_manager_secret.password[*].secret_id)
    database_ca    = base64encode(nonsensitive(join("", flatten(google_sql_database_instance.store[*].server_ca_cert[*].cert))))
  })

  login_host_script = templatefile("${path.module}/templates/login.sh.tftpl", { login_script = local.login_script })
}

resource "google_compute_instance" "controller" {
  project                   = var.project
  name                      = "${var.cluster_name}-controller"
  zone                      = var.zones[0]
  machine_type              = var.controller_machine_type
  allow_stopping_for_update = true
  metadata                  = merge(local.metadata, { startup-script = local.controller_script })
  boot_disk {
    initialize_params {
      image = var.image
    }
  }
  attached_disk {
    source      = google_compute_disk.data.id
    device_name = "data"
  }
  network_interface {
    subnetwork = google_compute_subnetwork.cluster.id
    network_ip = google_compute_address.controller.address
  }
  service_account {
    email  = google_service_account.role["controller"].email
    scopes = ["cloud-platform"]
  }
  shielded_instance_config {
    enable_secure_boot = true
  }
  depends_on = [
    google_compute_router_nat.cluster,
    google_project_iam_member.controller,
    google_secret_manager_secret_iam_member.controller,
    google_secret_manager_secret_version.password,
    google_sql_database.store,
    google_sql_user.controller,
    google_storage_bucket_iam_member.role,
  ]
}

resource "google_compute_instance" "login" {
  count                     = var.login_hosts
  project                   = var.project
  name                      = "${var.cluster_name}-login-${count.index}"
  zone                      = var.zones[0]
  machine_type              = var.login_machine_type
  allow_stopping_for_update = true
  labels                    = { sluice-join = "login" }
  metadata                  = merge(local.metadata, { startup-script = local.login_host_script })
  boot_disk {
    initialize_params {
      image = var.image
    }
  }
  network_interface {
    subnetwork = google_compute_subnetwork.cluster.id
  }
  service_account {
    email  = google_service_account.role["login"].email
    scopes = ["cloud-platform"]
  }
  shielded_instance_config {
    enable_secure_boot = true
  }
  depends_on = [google_compute_router_nat.cluster]
}

# The controller adds each VM's startup script.
resource "google_compute_instance_template" "node" {
  for_each     = var.node_sets
  project      = var.project
  name_prefix  = "${var.cluster_name}-${each.key}-"
  machine_type = each.value.machine_type
  metadata     = local.metadata
  disk {
    source_image = coalesce(each.value.image, var.image)
    disk_size_gb = each.value.disk_gb
  }
  dynamic "guest_accelerator" {
    for_each = each.value.gpu_type[*]
    content {
      type  = guest_accelerator.value
      count = each.value.gpu_count
    }
  }
  # A VM with GPUs cannot be moved to another host, and one of the E2 family must be, unless it is Spot.
  scheduling {
    automatic_restart   = false
    on_host_maintenance = startswith(each.value.machine_type, "e2-") ? "MIGRATE" : "TERMINATE"
  }
  network_interface {
    subnetwork = google_compute_subnetwork.cluster.id
  }
  service_account {
    email  = google_service_account.role["node"].email
    scopes = ["storage-ro"]
  }
  lifecycle {
    create_before_destroy = true
  }
}
