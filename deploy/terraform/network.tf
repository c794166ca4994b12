locals {
  region = replace(var.zones[0], "/-[a-z]$/", "")
}

resource "google_compute_network" "cluster" {
  project                 = var.project
  name                    = var.cluster_name
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "cluster" {
  project                  = var.project
  name                     = var.cluster_name
  region                   = local.region
  network                  = google_compute_network.cluster.id
  ip_cidr_range            = var.subnet_range
  private_ip_google_access = true
}

# No VM has a public address.
resource "google_compute_router" "cluster" {
  project = var.project
  name    = var.cluster_name
  region  = local.region
  network = google_compute_network.cluster.id
}

resource "google_compute_router_nat" "cluster" {
  project                            = var.project
  name                               = var.cluster_name
  region                             = local.region
  router                             = google_compute_router.cluster.name
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}

resource "google_compute_firewall" "to_controller" {
  project                 = var.project
  name                    = "${var.cluster_name}-to-controller"
  network                 = google_compute_network.cluster.id
  source_service_accounts = [for role in ["node", "login"] : google_service_account.role[role].email]
  target_service_accounts = [google_service_account.role["controller"].email]
  allow {
    protocol = "tcp"
    ports    = ["2049", "6817"]
  }
}

# Node daemons and MPI use ports that the kernel picks.
resource "google_compute_firewall" "to_nodes" {
  project                 = var.project
  name                    = "${var.cluster_name}-to-nodes"
  network                 = google_compute_network.cluster.id
  source_service_accounts = [for account in google_service_account.role : account.email]
  target_service_accounts = [google_service_account.role["node"].email]
  allow {
    protocol = "all"
  }
}

resource "google_compute_firewall" "ssh" {
  count                   = length(var.ssh_ranges) > 0 ? 1 : 0
  project                 = var.project
  name                    = "${var.cluster_name}-ssh"
  network                 = google_compute_network.cluster.id
  source_ranges           = var.ssh_ranges
  target_service_accounts = [for role in ["controller", "login"] : google_service_account.role[role].email]
  allow {
    protocol = "tcp"
    ports    = ["22"]
  }
}
