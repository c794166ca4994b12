# Applies the module to a provider that makes nothing.
mock_provider "google" {
  mock_resource "google_service_account" {
    defaults = {
      name   = "projects/demo/serviceAccounts/account@demo.iam.gserviceaccount.com"
      email  = "account@demo.iam.gserviceaccount.com"
      member = "serviceAccount:account@demo.iam.gserviceaccount.com"
    }
  }
  mock_resource "google_compute_network" {
    defaults = { id = "projects/demo/global/networks/hpc" }
  }
  mock_resource "google_compute_address" {
    defaults = { address = "10.20.0.2" }
  }
  mock_resource "google_compute_instance_template" {
    defaults = { name = "hpc-template" }
  }
  mock_resource "google_sql_database_instance" {
    defaults = { private_ip_address = "10.30.0.3" }
  }
}

variables {
  project      = "demo"
  zones        = ["us-central1-a", "us-central1-b"]
  cluster_name = "hpc"
  package      = "versions.tf"
  node_sets = {
    cpu = { machine_type = "c2-standard-60", max_nodes = 100, static_nodes = 1 }
    gpu = { machine_type = "n1-standard-8", max_nodes = 4, spot = true, gpu_type = "nvidia-tesla-t4", keys = "Weight=9" }
  }
}

run "refuses_two_regions" {
  command = plan
  variables {
    zones = ["us-central1-a", "us-east1-b"]
  }
  expect_failures = [var.zones]
}

run "least" {
  assert {
    condition     = !strcontains(output.slurm_conf, "StoreUrl") && length(google_sql_database_instance.store) == 0
    error_message = "A database was made unasked."
  }
  assert {
    condition     = length(google_compute_instance.controller.network_interface[0].access_config) == 0
    error_message = "The controller has a public address."
  }
}

run "everything" {
  variables {
    cloud_sql_tier     = "db-custom-2-7680"
    cloud_sql_password = "only for this test"
    export_to_bigquery = true
  }
  assert {
    condition     = strcontains(output.slurm_conf, "BigQueryTable=demo.sluice_hpc.jobs")
    error_message = "The export is not configured."
  }
  assert {
    condition     = strcontains(output.slurm_conf, "StoreUrl=postgresql://sluice@10.30.0.3/sluice")
    error_message = "The store is not in Cloud SQL."
  }
}
