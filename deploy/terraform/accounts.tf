# Any user of a VM can get its account's token. So nodes and login hosts may only read the bucket, which has no secret.
resource "google_service_account" "role" {
  for_each     = toset(["controller", "login", "node"])
  project      = var.project
  account_id   = "${var.cluster_name}-${each.key}"
  display_name = "Sluice ${each.key} of ${var.cluster_name}"
}

resource "google_project_iam_custom_role" "controller" {
  project = var.project
  role_id = "sluice_${var.cluster_name}_controller"
  title   = "Sluice controller of ${var.cluster_name}"
  permissions = flatten([for kind, verbs in {
    disks                 = ["create", "setLabels"]
    futureReservations    = ["get"]
    images                = ["useReadOnly"]
    instanceGroupManagers = ["create", "delete", "get", "list", "update"]
    instanceGroups        = ["create", "delete"]
    instanceTemplates     = ["get", "useReadOnly"]
    instances = [
      "create", "delete", "get", "getGuestAttributes", "list", "setLabels", "setMetadata", "setServiceAccount", "setTags"
    ]
    machineTypes     = ["get"]
    regionOperations = ["get"]
    reservations     = ["get"]
    resourcePolicies = ["create", "delete", "get", "list", "use"]
    subnetworks      = ["use"]
    zoneOperations   = ["get", "list"]
    zones            = ["get"]
  } : [for verb in verbs : "compute.${kind}.${verb}"]])
}

resource "google_project_iam_member" "controller" {
  project = var.project
  role    = google_project_iam_custom_role.controller.id
  member  = google_service_account.role["controller"].member
}

# It can give a VM the nodes' account, and no other.
resource "google_service_account_iam_member" "controller_makes_nodes" {
  service_account_id = google_service_account.role["node"].name
  role               = "roles/iam.serviceAccountUser"
  member             = google_service_account.role["controller"].member
}
