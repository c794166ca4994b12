variable "project" {
  description = "The project that holds the cluster."
  type        = string
}

variable "zones" {
  description = "Zones of one region. Nodes may be in any; the controller and the login hosts are in the first."
  type        = list(string)
  validation {
    condition     = length(distinct([for zone in var.zones : replace(zone, "/-[a-z]$/", "")])) == 1
    error_message = "Give at least one zone, and all of one region."
  }
}

variable "cluster_name" {
  description = "Starts the name of every resource."
  type        = string
  validation {
    condition     = can(regex("^[a-z][a-z0-9]{1,14}$", var.cluster_name))
    error_message = "A cluster's name is 2 to 15 small letters and digits, and starts with a letter."
  }
}

variable "package" {
  description = "The path of the .tar.gz that `make package` wrote."
  type        = string
}

variable "image" {
  description = "The image of every VM. The controller's and the login hosts' scripts need Debian's apt and gcloud."
  type        = string
  default     = "debian-cloud/debian-12"
}

variable "node_sets" {
  description = "Each becomes an instance template, a node set and a partition. The first by name is the default."
  type = map(object({
    machine_type = string
    max_nodes    = number
    static_nodes = optional(number, 0)
    spot         = optional(bool, false)
    disk_gb      = optional(number, 50)
    image        = optional(string)
    gpu_type     = optional(string)
    gpu_count    = optional(number, 1)
    keys         = optional(string, "") # Further keys of its CloudNodeSet line.
  }))
  validation {
    condition = length(var.node_sets) > 0 && alltrue([
      for name, _ in var.node_sets : can(regex("^[a-z][a-z0-9]{0,14}$", name)) && name != "login"
    ])
    error_message = "Give at least one set. A name is up to 15 small letters and digits, and not \"login\"."
  }
}

variable "controller_machine_type" {
  type    = string
  default = "n2-standard-4"
}

variable "login_machine_type" {
  type    = string
  default = "n2-standard-2"
}

variable "login_hosts" {
  type    = number
  default = 1
}

variable "data_disk_gb" {
  description = "The controller's disk for /home and for the cluster's keys and store. It outlasts the VM."
  type        = number
  default     = 200
}

variable "subnet_range" {
  type    = string
  default = "10.20.0.0/16"
}

variable "ssh_ranges" {
  description = "Who may reach SSH on the login hosts and the controller. The default is Identity-Aware Proxy's range."
  type        = list(string)
  default     = ["35.235.240.0/20"]
}

variable "cloud_sql_tier" {
  description = "Such as db-custom-2-7680, to keep the store in Cloud SQL. Unset: SQLite on the data disk."
  type        = string
  default     = null
}

variable "cloud_sql_password" {
  description = "Needed with cloud_sql_tier. It goes to Cloud SQL and Secret Manager, and never into the state."
  type        = string
  default     = null
  sensitive   = true
  ephemeral   = true
}

variable "export_to_bigquery" {
  description = "Whether to make a dataset, and export finished jobs to it."
  type        = bool
  default     = false
}

variable "extra_config" {
  description = "Further lines of slurm.conf."
  type        = string
  default     = ""
}

variable "protect_data" {
  description = "Refuse to delete the database and the exported jobs."
  type        = bool
  default     = true
}
