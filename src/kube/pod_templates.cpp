#include "kube/pod_templates.h"

#include "kube/api.h"
#include "kube/places.h"

namespace sluice::kube {
namespace {

constexpr int kSecretMode = 0400;
constexpr const char* kBackupsFolder = "/mnt/backups";
constexpr const char* kDirectorySockets = "/var/lib/sss/pipes";
// A worker that is told to go waits this long for its jobs.
constexpr Seconds kWorkerGrace = Seconds{7} * 24 * 3600;

// Arguments: the root, its mark, whether to empty it first, and any backup. The image may be any with a shell.
constexpr std::string_view kFillScript = R"sh(set -eu
cd "$1"
if [ "$3" != true ] && [ ! -e .sluice/filling ] && [ -e usr ]; then
  echo "The volume holds a system already."
else
  [ -z "$4" ] || tar -tzf "$4" >/dev/null
  mkdir -p .sluice && : >.sluice/filling && rm -f "$2"
  [ "$3" != true ] || find . -mindepth 1 -maxdepth 1 ! -name .sluice -exec rm -rf {} +
  if [ -n "$4" ]; then
    tar --numeric-owner -xzpf "$4"
  else
    for entry in /*; do
      case $entry in /dev | /mnt | /proc | /run | /sys | /tmp) mkdir -p ".$entry" ;; *) cp -ax "$entry" . ;; esac
    done
  fi
  chmod 755 .
fi
mkdir -p .sluice && sync && : >"$2" && rm -f .sluice/filling
)sh";

// Arguments: the root, its mark, the folder of backups, and how many to keep. tar's status 1 means a file changed.
constexpr std::string_view kBackupScript = R"sh(set -eu
umask 077
[ -e "$1/$2" ] || { echo "The shared root is not filled." >&2; exit 1; }
cd "$3"
name=root-$(date -u +%Y%m%dT%H%M%SZ).tar.gz
tar --numeric-owner --exclude=./.sluice -czf .part -C "$1" . || [ $? = 1 ]
sync .part && mv .part "$name"
ls root-*.tar.gz | head -n "-$4" | xargs -r rm
echo "$name"
)sh";

// The volumes that the operator adds to a pod, and where its container has them.
struct Mounts {
  std::vector<Json> volumes;
  std::vector<Json> mounts;

  void add(std::string_view name, std::string_view path, const Json& source, bool is_read_only = false) {
    const auto full_name = format("sluice-{}", name);
    volumes.push_back(Json::member("name", full_name).with(source));
    mounts.push_back(shape(R"({"name": $1, "mountPath": $2, "readOnly": $3})", {full_name, path, is_read_only}));
  }
  void add_secret(std::string_view name, std::string_view path, const Json& secret) {
    if (secret) add(name, path, shape(R"({"secret": {"secretName": $1, "defaultMode": $2}})", {secret, kSecretMode}));
  }
  void add_claim(std::string_view name, std::string_view path, const Json& claim, bool is_read_only = false) {
    add(name, path, shape(R"({"persistentVolumeClaim": {"claimName": $1}})", {claim}), is_read_only);
  }
  void add_scratch(std::string_view name, std::string_view path) { add(name, path, shape(R"({"emptyDir": {}})")); }
};

// `settings` are a resource's `pod`, and win over `container` and `spec`.
Json pod_template(const Blueprint& blueprint, std::string_view role, const Json& settings, const Mounts& mounts,
                  const Json& container, const Json& spec, const Json& helpers = {}) {
  const auto& cluster = blueprint.spec();
  std::vector<Json> pull_secrets;
  for (const auto& name : cluster["imagePullSecrets"].items()) pull_secrets.push_back(Json::member("name", name));
  auto main =
      shape(R"({"name": "sluice", "image": $1, "imagePullPolicy": $2})", {cluster["image"], cluster["imagePullPolicy"]})
          .with(container);
  for (const auto* key : {"image", "resources", "securityContext", "livenessProbe", "readinessProbe", "startupProbe"}) {
    if (settings[key]) main = main.with(Json::member(key, settings[key]));
  }
  main = main.with(shape(R"({"env": $1, "volumeMounts": $2})", {list_of({container["env"], settings["env"]}),
                                                                list_of({mounts.mounts, settings["volumeMounts"]})}));
  auto whole =
      shape(R"({"automountServiceAccountToken": false, "enableServiceLinks": false, "imagePullSecrets": $1,
                         "initContainers": $2, "containers": $3, "volumes": $4, "securityContext": $5})",
            {pull_secrets, list_of({helpers, settings["initContainers"]}), list_of({main, settings["sidecars"]}),
             list_of({mounts.volumes, settings["volumes"]}), settings["podSecurityContext"]})
          .with(spec);
  for (const auto* key : {"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints", "priorityClassName",
                          "runtimeClassName", "serviceAccountName", "hostUsers", "terminationGracePeriodSeconds"}) {
    if (settings[key]) whole = whole.with(Json::member(key, settings[key]));
  }
  return shape(R"({"metadata": {"labels": $1, "annotations": $2}, "spec": $3})",
               {settings["labels"].with(labels_of(blueprint, role)), settings["annotations"], whole});
}

Json directory_service(const Blueprint& blueprint, Mounts& mounts) {
  const auto directory = blueprint.spec()["directory"];
  if (!directory) return {};
  mounts.add_scratch("directory-sockets", kDirectorySockets);
  Mounts own;
  own.add("directory-config", "/etc/sluice/sssd",
          shape(R"({"secret": {"secretName": $1, "defaultMode": $2}})", {directory["sssdSecret"], 0600}));
  mounts.volumes.push_back(own.volumes.front());
  // Kubernetes opens a volume to all, so any user could put a socket there, and tell root who is who.
  const auto start = format(
      "chmod 755 {0} && mkdir -p -m 700 {0}/private && exec sssd -i -c /etc/sluice/sssd/sssd.conf", kDirectorySockets);
  return shape(R"({"name": "sssd", "image": $1, "imagePullPolicy": $2, "restartPolicy": "Always", "volumeMounts": $3,
                   "command": ["sh", "-c", $4]})",
               {directory["image"].or_else(blueprint.spec()["image"]), blueprint.spec()["imagePullPolicy"],
                list_of({mounts.mounts.back(), own.mounts}), start});
}

// `facts` are for the pod's first process. A change to them makes a new revision.
Json daemon_template(const Blueprint& blueprint, std::string_view role, const Json& settings, Mounts mounts,
                     const Json& facts, const Json& container, const Json& spec = {}) {
  const auto& cluster = blueprint.spec();
  const bool has_root = static_cast<bool>(cluster["sharedRoot"]);
  const bool enters_root = has_root && role != "controller";
  if (!blueprint.is_external()) {
    mounts.add("config", kConfigFolder,
               shape(R"({"configMap": {"name": $1, "defaultMode": $2}})", {blueprint.name_of("config"), 0755}));
  }
  if (has_root) mounts.add_claim("root", kSharedRoot, shared_root_claim(blueprint), !enters_root);
  if (const auto size = settings["sharedMemory"])
    mounts.add("shm", "/dev/shm", shape(R"({"emptyDir": {"medium": "Memory", "sizeLimit": $1}})", {size}));
  mounts.add_secret("log-headers", kLogHeadersFolder, cluster.at("logs.headersSecret"));
  const auto helpers = directory_service(blueprint, mounts);
  std::string text;
  const auto common = shape(R"({"cluster": $1, "role": $2, "keys": $3, "sharedRoot": $4, "logs": $5})",
                            {blueprint.cluster.name, role, blueprint.keys_digest, has_root, cluster["logs"]});
  // The kubelet would expand a dollar sign.
  for (const char letter : common.with(facts).dump()) text += letter == '$' ? "\\u0024" : std::string(1, letter);
  const auto rights = shape(R"({"capabilities": {"add": ["SYS_ADMIN"]}, "appArmorProfile": {"type": "Unconfined"},
                                "seccompProfile": {"type": "Unconfined"}})");
  const auto own =
      shape(R"({"command": [$1, "pod"], "env": [{"name": $2, "value": $3}], "securityContext": $4})",
            {format("{}/bin/sluice-kube", kProgramsFolder), kPodVariable, text, only_if(enters_root, rights)});
  return pod_template(blueprint, role, settings, mounts, own.with(container), spec, helpers);
}

Json script_template(const Blueprint& blueprint, std::string_view role, const Mounts& mounts, const Json& image,
                     std::string_view script, const Json& arguments) {
  const auto command = list_of({"sh", "-c", script, role, kSharedRoot, kFilledMark, arguments});
  return pod_template(blueprint, role, blueprint.spec().at("sharedRoot.pod"), mounts,
                      shape(R"({"image": $1, "command": $2})", {image, command}),
                      shape(R"({"restartPolicy": "OnFailure"})"));
}

}  // namespace

Json labels_of(const Blueprint& blueprint, std::string_view role) {
  return shape("{$1: $2, $3: $4}", {kClusterLabel, blueprint.cluster.name, kRoleLabel, only_if(!role.empty(), role)});
}

Json owner_of(std::string_view version, std::string_view kind, std::string_view name, std::string_view uid) {
  return shape(R"([{"apiVersion": $1, "kind": $2, "name": $3, "uid": $4, "controller": true}])",
               {version, kind, name, uid});
}

Json owners_of(const Blueprint& blueprint) {
  return owner_of(kClusters.version, kClusters.name, blueprint.cluster.name, blueprint.cluster.uid);
}

Json metadata_of(const Blueprint& blueprint, std::string_view name, std::string_view role) {
  return shape(R"({"name": $1, "labels": $2, "ownerReferences": $3})",
               {name, labels_of(blueprint, role), owners_of(blueprint)});
}

std::string shared_root_claim(const Blueprint& blueprint) {
  return blueprint.spec().at("sharedRoot.claimName").or_else(blueprint.name_of("root")).text();
}

std::string start_digest(const Blueprint& blueprint) {
  const auto& spec = blueprint.spec();
  return shape(R"({"addresses": $1, "store": $2, "rest": $3})",
               {blueprint.addresses, spec.at("controller.postgres.url"), spec["rest"]})
      .digest();
}

Json controller_template(const Blueprint& blueprint) {
  const auto controller = blueprint.spec()["controller"];
  const auto rest = blueprint.spec()["rest"];
  Mounts mounts;
  controller["postgres"] ? mounts.add_scratch("state", kStateFolder)
                         : mounts.add_claim("state", kStateFolder, blueprint.name_of("state"));
  mounts.add_secret("keys", kKeysFolder, blueprint.name_of("keys"));
  mounts.add_secret("postgres", kPostgresFolder, controller.at("postgres.passwordSecret"));
  mounts.add_secret("rest", kRestFolder, rest["tlsSecret"]);
  const auto ports = shape(R"({"ports": [{"name": "rest", "containerPort": $1}]})", {kRestPort});
  return daemon_template(blueprint, "controller", controller["pod"], mounts, {},
                         only_if(static_cast<bool>(rest), ports))
      .with(shape(R"({"metadata": {"annotations": {$1: $2}}})", {kStartNote, start_digest(blueprint)}));
}

Json login_template(const Blueprint& blueprint) {
  const auto login = blueprint.spec()["login"];
  Mounts mounts;
  mounts.add_scratch("state", kStateFolder);
  mounts.add_secret("host-keys", kHostKeysFolder, blueprint.name_of("host-keys"));
  const auto probe = shape(R"({"tcpSocket": {"port": 22}, "periodSeconds": 1, "failureThreshold": 86400})");
  return daemon_template(blueprint, "login", login["pod"], mounts,
                         shape(R"({"rootKeys": $1, "sshd": $2})", {login["rootKeys"], login["sshdSettings"]}),
                         shape(R"({"ports": [{"name": "ssh", "containerPort": 22}], "startupProbe": $1})",
                               {only_if(!login.at("pod.startupProbe"), probe)}));
}

Json worker_template(const Blueprint& blueprint, const Resource& set) {
  const auto& spec = set.spec;
  Mounts mounts;
  mounts.add_scratch("state", kStateFolder);
  const auto amounts = shape(R"({"cpu": $1, "memory": $2, $3: $4})",
                             {spec["cpus"].text(), spec["memoryMiB"].text() + "Mi",
                              spec.at("gpus.resource").or_else("nvidia.com/gpu"), spec.at("gpus.count")});
  const auto shape_of_node =
      shape("[$1, $2, $3, $4]", {spec["cpus"], spec["memoryMiB"], spec["gpus"], spec["settings"]});
  return daemon_template(blueprint, "worker", spec["pod"], mounts, Json::member("node", shape_of_node.digest()),
                         shape(R"({"resources": {"requests": $1, "limits": $1}})", {amounts}),
                         Json::member("terminationGracePeriodSeconds", kWorkerGrace))
      .with(shape(R"({"metadata": {"labels": {$1: $2, $3: "starting"}}})", {kSetLabel, set.name, kStateLabel}));
}

Json fill_template(const Blueprint& blueprint) {
  const auto root = blueprint.spec()["sharedRoot"];
  Mounts mounts;
  mounts.add_claim("root", kSharedRoot, shared_root_claim(blueprint));
  if (root["fromBackup"]) mounts.add_claim("backups", kBackupsFolder, root.at("backup.claimName"), true);
  const auto backup = root["fromBackup"] ? format("{}/{}", kBackupsFolder, root["fromBackup"].text()) : "";
  return script_template(blueprint, "fill", mounts, root["image"], kFillScript,
                         list_of({blueprint.refills() ? "true" : "false", backup}));
}

Json backup_template(const Blueprint& blueprint) {
  const auto backup = blueprint.spec().at("sharedRoot.backup");
  Mounts mounts;
  mounts.add_claim("root", kSharedRoot, shared_root_claim(blueprint), true);
  mounts.add_claim("backups", kBackupsFolder, backup["claimName"]);
  return script_template(blueprint, "backup", mounts, {}, kBackupScript,
                         list_of({kBackupsFolder, backup["keep"].text()}));
}

Json member_pod(const Blueprint& blueprint, const Json& pattern, std::string_view name, std::string_view join_secret,
                Instant cure) {
  Mounts join;
  join.add_secret("join", kJoinFolder, join_secret);
  auto containers = pattern.at("spec.containers").items();
  auto& main = containers.front();
  main = main.with(Json::member("volumeMounts", list_of({main["volumeMounts"], join.mounts})));
  return pattern.with(shape(
      R"({"metadata": {"name": $1, "ownerReferences": $2, "annotations": {$3: $4, $5: $6, $7: $8}},
                "spec": {"containers": $9, "volumes": $10}})",
      {name, owners_of(blueprint), kRevisionNote, pattern.digest(), kJoinNote, join_secret, kCureNote,
       only_if(cure != 0, std::to_string(cure)), containers, list_of({pattern.at("spec.volumes"), join.volumes})}));
}

}  // namespace sluice::kube
