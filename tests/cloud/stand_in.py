"""Serves a Project, its VMs' metadata and a package on loopback, and injects faults.

As a program, `stand_in.py FOLDER PROGRAMS` also serves FOLDER/control.sock, for tests/scenarios/cloud/cloud.sh.
"""
import json
import socketserver
import sys
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import bigquery
import discovery
import key_exchange
from machines import Machines, isolate
from project import HANDLERS, NAME, PLAIN, Project, Refusal, found, merge

ADDRESS = "127.0.0.1:8080"
PROVIDER = (f"CloudProvider=gce Project={NAME} Zones=east1-a,east1-b ComputeUrl=http://{ADDRESS} "
            f"TpuUrl=http://{ADDRESS} StorageUrl=http://{ADDRESS}/storage MetadataHost={ADDRESS}")
SERVED = frozenset(HANDLERS)


class LostReply(Exception):
    pass


class StandIn:
    def __init__(self, folder, machines):
        self.folder = Path(folder)
        self.project = Project(machines, ADDRESS)
        self.changed = threading.Condition()
        self.token, self.replies = 1, {}
        # Each names the end of a method's id, how many `times`, and one of: a `status` with its `reason`, an
        # `operation_error`, or to `lose` the reply, perhaps so long ago as to `forget` its requestId.
        self.faults = []
        self.on_step = lambda call, phase: None  # Before and after each call takes effect.
        discovery.document_for("/compute/v1/", SERVED)
        self.serve(type("Server", (ThreadingHTTPServer,), {"request_queue_size": 256})(("127.0.0.1", 8080), Handler))

    def serve(self, server):
        server.stand_in, server.daemon_threads, server.handle_error = self, True, lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def take_fault(self, method):
        for fault in self.faults:
            if method.endswith(fault["on"]) and fault.get("times", 1) > 0:
                fault["times"] = fault.get("times", 1) - 1
                return fault
        return {}

    def call(self, verb, path, query, body, authorization):
        document = discovery.document_for(path, SERVED)
        method, parts = document.find(verb, path)
        document.check_request(method, parts, query, body)
        call = parts | query | {"body": body, "method": method["id"]}
        self.on_step(call, "before")
        if method["id"].endswith(".wait") and not self.project.early_waits:
            time.sleep(max(0, found(self.project.operations, call["operation"])[0] - time.monotonic()))
        with self.changed:
            if authorization != f"Bearer token-{self.token}":
                raise Refusal(401, "authError")
            if NAME not in map(parts.get, ("project", "projectsId")):
                raise Refusal(404, "notFound", "The project was not found")
            fault = self.take_fault(method["id"])
            if "status" in fault:
                raise Refusal(fault["status"], fault["reason"])
            if "operation_error" in fault:
                call["operation_error"] = {"code": fault["operation_error"], "message": "Injected"}
            if earlier := self.replies.get(query.get("requestId")):
                reply = self.project.get_operation({"operation": earlier})
            else:
                reply = HANDLERS[method["id"]](self.project, call)
            if "requestId" in query and not fault.get("forget"):
                self.replies[query["requestId"]] = reply["name"]
            document.check(reply, method["response"], f"the reply to {method['id']}")
            text = json.dumps(reply)
        self.on_step(call, "after")
        if fault.get("lose"):
            raise LostReply
        return text

    def grant(self):
        return json.dumps({"access_token": f"token-{self.token}", "expires_in": 3599})

    def metadata(self, verb, path, query, body):
        scope, _, key = path.partition("/computeMetadata/v1/instance/")
        if key == "service-accounts/default/token":
            return self.grant()
        with self.changed:
            vm = found(self.project.by_id, scope.removeprefix("/vm/"))
            if verb == "PUT" and vm.metadata.get("enable-guest-attributes") == "TRUE":
                vm.attributes[key.removeprefix("guest-attributes/")] = body.decode()
                return ""
            if "wait_for_change" in query:
                self.changed.wait_for(lambda: vm.preempted, int(query["timeout_sec"]))
            is_spot = vm.resource.get("scheduling", {}).get("provisioningModel") == "SPOT"
            return found({"name": vm.host, "preempted": str(vm.preempted).upper(),
                          "scheduling/preemptible": str(is_spot).upper()}
                         | {f"attributes/{name}": value for name, value in vm.metadata.items()}, key)

    def control(self, verb, argument):
        project = self.project
        with self.changed:
            if verb == "set":
                for name, value in argument.items():
                    holder = project if hasattr(project, name) else project.machines
                    getattr(holder, name)
                    setattr(holder, name, value)
            elif verb == "fault":
                self.faults.append(argument)
            elif verb == "mend":
                self.faults.clear()
            elif verb == "faults":
                return [fault["on"] for fault in self.faults if fault.get("times", 1) > 0]
            elif verb == "expire-tokens":
                self.token += 1
            elif verb == "create":
                project.create(argument["name"], argument["zone"], merge(PLAIN, argument.get("properties", {})))
            elif verb == "patch":
                vm = project.named(argument.pop("name"))
                vm.resource = merge(vm.resource, argument)
            elif verb == "notice":
                project.named(argument).preempted = True
                self.changed.notify_all()
            elif verb == "halt":
                project.machines.halt(project.named(argument))
            elif verb == "vanish":
                project.destroy(project.named(argument))
            elif verb == "show":
                vm = project.named(argument)
                return [json.dumps(vm.resource | {"metadata": vm.metadata, "attributes": vm.attributes})]
            elif verb == "rows":
                return bigquery.rows(project)
            elif verb == "key":
                return [key_exchange.make_key(self.folder, f"http://{ADDRESS}/token")]
            elif verb == "events":
                events, project.events = project.events, []
                return [text for _, text in events]
            else:
                return {"inventory": project.inventory(), "violations": project.violations}[verb]
        return []


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def answer(self, stand_in, body):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path.startswith("/control/"):
            return "".join(f"{line}\n" for line in stand_in.control(url.path[9:], json.loads(body or "null")))
        if "/computeMetadata/" in url.path and self.headers["Metadata-Flavor"] == "Google":
            return stand_in.metadata(self.command, url.path, query, body)
        if url.path == "/token":
            key_exchange.check(stand_in.folder, f"http://{ADDRESS}/token", dict(parse_qsl(body.decode())))
            return stand_in.grant()
        if url.path.startswith("/storage/") and self.headers["Authorization"] == f"Bearer token-{stand_in.token}":
            return found({file.name: file for file in stand_in.folder.glob("*.gz")}, Path(url.path).name).read_bytes()
        return stand_in.call(self.command, url.path, query, json.loads(body or "null"), self.headers["Authorization"])

    def do_GET(self):
        stand_in, status = self.server.stand_in, 200
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        try:
            reply = self.answer(stand_in, body)
        except LostReply:
            self.close_connection = True
            return
        except Refusal as refusal:
            status, error = refusal.status, {"reason": refusal.reason, "message": refusal.message}
            reply = json.dumps({"error": {"code": status, "message": refusal.message, "errors": [error]}})
        except Exception as error:
            status, reply = 400, str(error) if isinstance(error, discovery.Violation) else traceback.format_exc()
            stand_in.project.violations.append(reply)
        reply = reply.encode() if isinstance(reply, str) else reply
        self.send_response(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_POST = do_PUT = do_DELETE = do_GET

    def handle_expect_100(self):
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    isolate()
    folder = Path(sys.argv[1])
    (folder / "provider").write_text(PROVIDER)
    served = StandIn(folder, Machines(folder, sys.argv[2]))
    served.serve(socketserver.ThreadingUnixStreamServer(str(folder / "control.sock"), Handler))
    threading.Event().wait()
