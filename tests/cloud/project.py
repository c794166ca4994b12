"""A project of Compute Engine and of the TPU API: a handler for each method that Sluice calls."""
import copy
import itertools
import re
import time
from dataclasses import dataclass, field

NAME = "demo"
LINK = f"https://compute.invalid/compute/v1/projects/{NAME}"
ZONES = ("east1-a", "east1-b", "west1-a")
MACHINE_TYPES = {
    "n2-standard-2": {"guestCpus": 2, "memoryMb": 8192}, "n2-standard-8": {"guestCpus": 8, "memoryMb": 32768},
    "c2-standard-8": {"guestCpus": 8, "memoryMb": 32000}, "e2-standard-2": {"guestCpus": 2, "memoryMb": 8192},
    "t2a-standard-4": {"guestCpus": 4, "memoryMb": 16384, "architecture": "ARM64"},
    "a2-highgpu-2g": {"guestCpus": 24, "memoryMb": 174080,
                      "accelerators": [{"guestAcceleratorCount": 2, "guestAcceleratorType": "nvidia-tesla-a100"}]}}
PLAIN = {"machineType": "n2-standard-2", "labels": {"team": "physics"},
         "metadata": {"items": [{"key": "enable-oslogin", "value": "TRUE"}]},
         "disks": [{"boot": True, "type": "PERSISTENT", "initializeParams": {"sourceImage": "debian-12"}}]}
NAMED_DISK = {"type": "PERSISTENT", "autoDelete": False, "initializeParams": {"diskName": "results"}}
TEMPLATES = {"plain": PLAIN, "flex": PLAIN | {"scheduling": {"provisioningModel": "FLEX_START"}},
             "named-disk": PLAIN | {"disks": [*PLAIN["disks"], NAMED_DISK]}}
SLICE_HOSTS = {"v4-8": 1, "v4-16": 2}
HANDLERS = {}


class Refusal(Exception):
    def __init__(self, status, reason, message=""):
        self.status, self.reason, self.message = status, reason, message or reason


def handles(*methods):
    def register(handler):
        for method in methods:
            HANDLERS[method if method.startswith(("tpu.", "bigquery.")) else f"compute.{method}"] = handler
        return handler
    return register


def found(table, key):
    if key not in table:
        raise Refusal(404, "notFound", f"The resource '{key if isinstance(key, str) else key[-1]}' was not found")
    return table[key]


def merge(base, patch):
    """RFC 7396."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        merged[key] = merge(merged.get(key), value)
    return {key: value for key, value in merged.items() if value is not None}


@dataclass
class Vm:
    id: str
    host: str
    hostname: str
    zone: str
    resource: dict
    metadata: dict
    attributes: dict = field(default_factory=dict)
    preempted: bool = False


class Project:
    def __init__(self, machines, address):
        self.machines, self.address = machines, address
        self.ids = itertools.count(10**15)
        self.vms, self.by_id, self.policies, self.groups, self.slices, self.operations = {}, {}, {}, {}, {}, {}
        self.tables = {}
        self.violations, self.events, self.made = [], [], 0
        # What tests set.
        self.capacity = {}  # By zone, or by "zone/machine type".
        self.quota = None
        self.page_size = 500
        self.operation_s = 0.02
        self.early_waits = self.lagging_lists = self.queue_is_held = False
        self.missing_zone = None
        self.boots = True
        self.refused_job_name = None
        self.reservations, self.future_reservations = {}, {}

    def operation(self, scope, kind, target, errors=(), **more):
        name = f"operation-{next(self.ids)}"
        self.operations[name] = (time.monotonic() + self.operation_s, {
            "name": name, scope.split("s/")[0]: f"{LINK}/{scope}", "operationType": kind,
            "targetLink": f"{LINK}/{scope}/{target}", **more, **({"error": {"errors": errors}} if errors else {})})
        return self.get_operation({"operation": name}, is_new=True)

    @handles("zoneOperations.get", "regionOperations.get", "zoneOperations.wait", "regionOperations.wait")
    def get_operation(self, call, is_new=False):
        due, operation = found(self.operations, call["operation"])
        if time.monotonic() >= due and not is_new:
            return operation | {"status": "DONE"}
        return {key: value for key, value in operation.items() if key != "error"} | {"status": "RUNNING"}

    def page(self, call, entries):
        start = int(call.get("pageToken", 0))
        end = start + min(self.page_size, int(call.get("maxResults", 500)))
        return entries[start:end], {"nextPageToken": str(end)} if end < len(entries) else {}

    @staticmethod
    def passes(call, resource):
        def value(path):
            return resource.get("labels", {}).get(path[7:]) if path.startswith("labels.") else resource.get(path)
        terms = re.findall(r'([\w.-]+)=(?:"([^"]*)"|([\w-]+))', call.get("filter", ""))
        return all(value(path) == (quoted or bare) for path, quoted, bare in terms)

    @handles("zoneOperations.list")
    def list_operations(self, call):
        group = re.search(r'operationGroupId="([^"]*)"', call["filter"])[1]
        listed = [operation | {"status": "DONE"} for _, operation in self.operations.values()
                  if operation.get("operationGroupId") == group and self.passes(call, operation)]
        items, rest = self.page(call, [] if self.lagging_lists else listed)
        return {"items": items, **rest}

    def aggregate(self, call, kind, entries):
        missing = f"zones/{self.missing_zone}"
        entries = [(scope, resource) for scope, resource in entries if scope != missing and self.passes(call, resource)]
        entries, rest = self.page(call, [] if self.lagging_lists else entries)
        items = {f"zones/{zone}": {"warning": {"code": "NO_RESULTS_ON_PAGE"}} for zone in ZONES}
        for scope, resource in entries:
            items[scope] = {kind: [*items.get(scope, {}).get(kind, []), resource]}
        return {"items": items, **rest, **({"unreachables": [missing]} if self.missing_zone else {})}

    @handles("instances.aggregatedList")
    def list_instances(self, call):
        def trimmed(resource):
            return {key: value for key, value in resource.items() if key in call.get("fields", key)}
        return self.aggregate(call, "instances",
                              [(f"zones/{vm.zone}", trimmed(vm.resource)) for vm in self.vms.values()])

    @handles("resourcePolicies.aggregatedList")
    def list_policies(self, call):
        return self.aggregate(call, "resourcePolicies",
                              [(f"regions/{at}", one) for (at, _), one in self.policies.items()])

    @handles("instanceGroupManagers.aggregatedList")
    def list_groups(self, call):
        return self.aggregate(call, "instanceGroupManagers",
                              [(f"zones/{at}", one["resource"]) for (at, _), one in self.groups.items()])

    @handles("instanceTemplates.get")
    def get_template(self, call):
        return {"name": call["instanceTemplate"], "properties": found(TEMPLATES, call["instanceTemplate"])}

    @handles("zones.get")
    def get_zone(self, call):
        return found({zone: {"name": zone} for zone in ZONES}, call["zone"])

    @handles("machineTypes.get")
    def get_machine_type(self, call):
        return found(MACHINE_TYPES, call["machineType"])

    @handles("reservations.get")
    def get_reservation(self, call):
        return found(self.reservations, call["reservation"])

    @handles("futureReservations.get")
    def get_future_reservation(self, call):
        return found(self.future_reservations, call["futureReservation"])

    def start(self, name, zone, resource, metadata, hostname=None):
        vm = Vm(str(next(self.ids)), name, hostname or name, zone, resource, metadata)
        self.by_id[vm.id] = vm
        if self.boots and "startup-script" in metadata:
            self.machines.boot(vm, f"{self.address}/vm/{vm.id}")
        return vm

    def create(self, name, zone, properties, hostname=None):
        if "sluice-owner" in properties.get("labels", {}):
            self.made += 1
            if any("sluice-owner" in self.vms[at, name].resource["labels"] for at in ZONES if (at, name) in self.vms):
                self.violations.append(f"{name} is doubled")
        resource = {"name": name, "zone": f"{LINK}/zones/{zone}", "status": "RUNNING"} | copy.deepcopy(properties)
        if properties.get("resourcePolicies"):
            place = {"cluster": "c1", "block": "b1", "subblock": f"s{int(name.rsplit('-', 1)[1]) // 2}"}
            resource["resourceStatus"] = {"physicalHostTopology": place}
        metadata = {item["key"]: item["value"] for item in resource.pop("metadata", {}).get("items", [])}
        vm = self.vms[zone, name] = self.start(name, zone, resource, metadata, hostname)
        resource["id"] = vm.id
        return vm

    def destroy(self, vm):
        self.machines.halt(vm)
        self.vms.pop((vm.zone, vm.host), None)
        del self.by_id[vm.id]

    def obstacles(self, names, zone, machine_type):
        """For each name the error that it would meet, or None."""
        ours = [vm for vm in self.vms.values() if "sluice-owner" in vm.resource["labels"]]
        there = [vm.resource["machineType"] for vm in ours if vm.zone == zone]
        room = min(self.capacity.get(zone, 10**6) - len(there),
                   self.capacity.get(f"{zone}/{machine_type}", 10**6) - there.count(machine_type))
        for count, name in enumerate(names):
            if (zone, name) in self.vms:
                yield {"code": "RESOURCE_ALREADY_EXISTS", "message": f"The resource '{name}' already exists"}
            elif self.quota is not None and len(ours) + count >= self.quota:
                yield {"code": "QUOTA_EXCEEDED", "message": "Quota exceeded",
                       "errorDetails": [{"quotaInfo": {"metricName": "instances", "limit": self.quota}}]}
            else:
                yield {"code": "ZONE_RESOURCE_POOL_EXHAUSTED", "message": "Too little"} if count >= room else None

    @handles("instances.bulkInsert")
    def bulk_insert(self, call):
        body, zone, each = call["body"], call["zone"], call["body"]["perInstanceProperties"]
        template = found(TEMPLATES, body["sourceInstanceTemplate"].rsplit("/", 1)[1])
        properties = merge(template, body["instanceProperties"])
        if int(body["count"]) != len(each) or len(each) > 5000 or "requestId" not in call:
            self.violations.append("a bulkInsert has the wrong count, or no requestId")
        for name in properties.get("resourcePolicies", []):
            found(self.policies, (zone.rsplit("-", 1)[0], name))
        errors = dict(zip(each, self.obstacles(each, zone, properties["machineType"])))
        errors = {name: call.get("operation_error") or error for name, error in errors.items()}
        possible = list(errors.values()).count(None)
        rolled_back, group = possible < int(body["minCount"]), f"group-{next(self.ids)}"
        for name, error in errors.items():
            made = None if error or rolled_back else self.create(name, zone, properties, each[name].get("hostname"))
            self.operation(f"zones/{zone}", "insert", f"instances/{name}", [error] if error else [],
                           operationGroupId=group, targetId=made.id if made else "1")
        self.events.append((time.monotonic(), f"{'refused' if rolled_back else 'made'} "
                            f"{len(each) if rolled_back else possible} {properties['machineType']} in {zone}"))
        counts = {"targetVmCount": len(each), "createdVmCount": possible, "deletedVmCount": possible * rolled_back}
        return self.operation(f"zones/{zone}", "bulkInsert", "instances",
                              [{"code": "VM_MIN_COUNT_NOT_REACHED", "message": "Too few"}] * rolled_back,
                              operationGroupId=group,
                              instancesBulkInsertOperationMetadata={"perLocationStatus": {f"zones/{zone}": counts}})

    def instance(self, call, to_change=False):
        vm = self.by_id.get(call["instance"]) or found(self.vms, (call["zone"], call["instance"]))
        if to_change and "sluice-owner" not in vm.resource["labels"]:
            self.violations.append(f"{vm.host} is not the cluster's, and was touched")
        return vm

    @handles("instances.get")
    def get_instance(self, call):
        return merge(self.instance(call).resource, {"scheduling": {"maintenanceInterval": None}})  # Only beta has it.

    @handles("instances.getGuestAttributes")
    def get_attributes(self, call):
        return {"variableValue": found(self.instance(call).attributes, call["variableKey"])}

    @handles("instances.delete")
    def delete_instance(self, call):
        vm = self.instance(call, to_change=True)
        self.destroy(vm)
        return self.operation(f"zones/{vm.zone}", "delete", f"instances/{vm.host}")

    @handles("instances.reportHostAsFaulty", "instances.performMaintenance")
    def care_for_host(self, call):
        vm, kind = self.instance(call, to_change=True), call["method"].rsplit(".", 1)[1]
        self.events.append((time.monotonic(), f"{kind} {vm.host}"))
        return self.operation(f"zones/{vm.zone}", kind, f"instances/{vm.host}")

    def insert(self, table, key, value):
        if key in table:
            raise Refusal(409, "alreadyExists")
        table[key] = value

    @handles("resourcePolicies.insert")
    def insert_policy(self, call):
        scope, name = f"regions/{call['region']}", call["body"]["name"]
        as_in_v1 = {"region": f"{LINK}/{scope}", "groupPlacementPolicy": {"maxDistance": None}}
        self.insert(self.policies, (call["region"], name), merge(call["body"], as_in_v1))
        return self.operation(scope, "insert", f"resourcePolicies/{name}")

    @handles("resourcePolicies.get")
    def get_policy(self, call):
        return found(self.policies, (call["region"], call["resourcePolicy"]))

    @handles("resourcePolicies.delete")
    def delete_policy(self, call):
        name = call["resourcePolicy"]
        if not self.get_policy(call).get("description", "").startswith("sluice-owner="):
            self.violations.append(f"{name} is not the cluster's, and was touched")
        if any(name in vm.resource.get("resourcePolicies", []) for vm in self.vms.values()):
            raise Refusal(400, "resourceInUseByAnotherResource")
        del self.policies[call["region"], name]
        return self.operation(f"regions/{call['region']}", "delete", f"resourcePolicies/{name}")

    @handles("instanceGroupManagers.insert")
    def insert_group(self, call):
        scope, name = f"zones/{call['zone']}", call["body"]["name"]
        resource = call["body"] | {"zone": f"{LINK}/{scope}"}
        self.insert(self.groups, (call["zone"], name), {"resource": resource, "vms": []})
        return self.operation(scope, "insert", f"instanceGroupManagers/{name}")

    def group(self, call):
        return found(self.groups, (call["zone"], call["instanceGroupManager"]))

    @handles("instanceGroupManagers.get")
    def get_group(self, call):
        return self.group(call)["resource"]

    @handles("instanceGroupManagers.delete")
    def delete_group(self, call):
        if self.group(call).get("request", {}).get("state") == "ACCEPTED":
            raise Refusal(400, "resourceInUseByAnotherResource")
        for vm in self.groups.pop((call["zone"], call["instanceGroupManager"]))["vms"]:
            if vm.id in self.by_id:
                self.destroy(vm)
        return self.operation(f"zones/{call['zone']}", "delete", "instanceGroupManagers")

    @handles("instanceGroupManagerResizeRequests.insert")
    def ask_for_resize(self, call):
        self.insert(self.group(call), "request", call["body"] | {"state": "ACCEPTED"})
        self.events.append((time.monotonic(), f"queued for {call['body']['requestedRunDuration']['seconds']} s"))
        return self.operation(f"zones/{call['zone']}", "insert", "resizeRequests")

    @handles("instanceGroupManagerResizeRequests.get")
    def get_resize(self, call):
        group = self.group(call)
        request, own = found(group, "request"), group["resource"]["allInstancesConfig"]["properties"]
        if request["state"] == "ACCEPTED" and not self.queue_is_held:
            items = [{"key": key, "value": value} for key, value in own["metadata"].items()]
            properties = merge(TEMPLATES["flex"], {"labels": own["labels"], "metadata": {"items": items}})
            group["vms"] = [self.create(one["name"], call["zone"], properties) for one in request["instances"]]
            request["state"] = "SUCCEEDED"
        return request

    @handles("instanceGroupManagerResizeRequests.cancel")
    def cancel_resize(self, call):
        request = found(self.group(call), "request")
        if request["state"] != "ACCEPTED":
            raise Refusal(400, "invalid", "The request has finished")
        request["state"] = "CANCELLED"
        return self.operation(f"zones/{call['zone']}", "cancel", "resizeRequests")

    def tpu_operation(self, call, **outcome):
        name = f"operation-{next(self.ids)}"
        path = f"projects/{NAME}/locations/{call['locationsId']}/operations/{name}"
        self.operations[name] = (0, {"name": path, "done": True, **outcome})
        return {"name": path}

    @handles("tpu.projects.locations.operations.get")
    def get_tpu_operation(self, call):
        return found(self.operations, call["operationsId"])[1]

    @handles("tpu.projects.locations.acceleratorTypes.get")
    def get_tpu_type(self, call):
        return found({name: {"type": name} for name in SLICE_HOSTS}, call["acceleratorTypesId"])

    @handles("tpu.projects.locations.nodes.create")
    def create_slice(self, call):
        zone, name, body = call["locationsId"], call["nodeId"], call["body"]
        if self.capacity.get(zone) == 0:
            return self.tpu_operation(call, error={"code": 8, "message": "There is no more capacity in the zone"})
        resource = body | {"name": f"projects/{NAME}/locations/{zone}/nodes/{name}", "state": "READY"}
        hosts = []
        self.insert(self.slices, (zone, name), (resource, hosts))
        for worker in range(SLICE_HOSTS[body["acceleratorType"]]):
            metadata = body["metadata"] | {"agent-worker-number": str(worker)}
            hosts.append(self.start(f"{name}-w{worker}", zone, {}, metadata))
        self.made += len(hosts)
        if sum(other == name for _, other in self.slices) > 1:
            self.violations.append(f"{name} is doubled")
        return self.tpu_operation(call)

    @handles("tpu.projects.locations.nodes.get")
    def get_slice(self, call):
        return found(self.slices, (call["locationsId"], call["nodesId"]))[0]

    @handles("tpu.projects.locations.nodes.list")
    def list_slices(self, call):
        there = [one for (zone, _), (one, _) in self.slices.items() if zone == call["locationsId"]]
        nodes, rest = self.page(call, there)
        return {"nodes": nodes, **rest}

    @handles("tpu.projects.locations.nodes.getGuestAttributes")
    def get_slice_attributes(self, call):
        host = found(self.slices, (call["locationsId"], call["nodesId"]))[1][int(call["body"]["workerIds"][0])]
        items = [{"value": value} for key, value in host.attributes.items() if key == call["body"]["queryPath"]]
        return {"guestAttributes": [{"queryValue": {"items": items}}]}

    @handles("tpu.projects.locations.nodes.delete")
    def delete_slice(self, call):
        self.get_slice(call)
        for host in self.slices.pop((call["locationsId"], call["nodesId"]))[1]:
            self.destroy(host)
        return self.tpu_operation(call)

    def named(self, name):
        return next(vm for vm in self.vms.values() if vm.host == name)

    def inventory(self):
        return sorted([*(f"vm {name} {zone}" for zone, name in self.vms),
                       *(f"slice {name} {zone}" for zone, name in self.slices),
                       *(f"policy {region}" for region, _ in self.policies),
                       *(f"group {zone}" for zone, _ in self.groups)])
