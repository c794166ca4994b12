resource "google_storage_bucket" "cluster" {
  project                     = var.project
  name                        = "${var.project}-sluice-${var.cluster_name}"
  location                    = local.region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = true
}

resource "google_storage_bucket_object" "package" {
  bucket = google_storage_bucket.cluster.name
  name   = "sluice-${substr(local.package_sha256, 0, 16)}.tar.gz"
  source = var.package
}

# The controller writes the script with which login hosts join.
resource "google_storage_bucket_iam_member" "role" {
  for_each = { controller = "objectUser", login = "objectViewer", node = "objectViewer" }
  bucket   = google_storage_bucket.cluster.name
  role     = "roles/storage.${each.value}"
  member   = google_service_account.role[each.key].member
}

resource "google_bigquery_dataset" "jobs" {
  count                      = var.export_to_bigquery ? 1 : 0
  project                    = var.project
  dataset_id                 = "sluice_${var.cluster_name}"
  location                   = local.region
  delete_contents_on_destroy = !var.protect_data
}

resource "google_bigquery_dataset_iam_member" "controller" {
  count      = length(google_bigquery_dataset.jobs)
  project    = var.project
  dataset_id = google_bigquery_dataset.jobs[0].dataset_id
  role       = "roles/bigquery.dataEditor"
  member     = google_service_account.role["controller"].member
}

locals {
  package_sha256 = filesha256(var.package)
  package_url    = "gs://${google_storage_bucket.cluster.name}/${google_storage_bucket_object.package.name}"
  login_script   = "gs://${google_storage_bucket.cluster.name}/join-login.sh"
}
