locals {
  databases = var.cloud_sql_tier == null ? 0 : 1
}

resource "google_compute_global_address" "database" {
  count         = local.databases
  project       = var.project
  name          = "${var.cluster_name}-database"
  network       = google_compute_network.cluster.id
  purpose       = "VPC_PEERING"
  address_type  = "INTERNAL"
  prefix_length = 24
}

resource "google_service_networking_connection" "database" {
  count                   = local.databases
  network                 = google_compute_network.cluster.id
  service                 = "servicenetworking.googleapis.com"
  reserved_peering_ranges = [google_compute_global_address.database[0].name]
}

resource "google_sql_database_instance" "store" {
  count               = local.databases
  project             = var.project
  name                = "${var.cluster_name}-store"
  region              = local.region
  database_version    = "POSTGRES_15"
  deletion_protection = var.protect_data
  settings {
    tier    = var.cloud_sql_tier
    edition = "ENTERPRISE"
    # Each commit is then in two zones before it is acknowledged.
    availability_type = "REGIONAL"
    backup_configuration {
      enabled                        = true
      point_in_time_recovery_enabled = true
    }
    ip_configuration {
      ipv4_enabled    = false
      private_network = google_compute_network.cluster.id
      ssl_mode        = "ENCRYPTED_ONLY"
    }
  }
  depends_on = [google_service_networking_connection.database]
}

resource "google_sql_database" "store" {
  count           = local.databases
  project         = var.project
  instance        = google_sql_database_instance.store[0].name
  name            = "sluice"
  deletion_policy = "ABANDON"
}

resource "google_sql_user" "controller" {
  count               = local.databases
  project             = var.project
  instance            = google_sql_database_instance.store[0].name
  name                = "sluice"
  password_wo         = var.cloud_sql_password
  password_wo_version = 1
  deletion_policy     = "ABANDON"
}

resource "google_secret_manager_secret" "password" {
  count     = local.databases
  project   = var.project
  secret_id = "${var.cluster_name}-store"
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "password" {
  count                  = local.databases
  secret                 = google_secret_manager_secret.password[0].id
  secret_data_wo         = var.cloud_sql_password
  secret_data_wo_version = 1
}

resource "google_secret_manager_secret_iam_member" "controller" {
  count     = local.databases
  project   = var.project
  secret_id = google_secret_manager_secret.password[0].secret_id
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.role["controller"].member
}
