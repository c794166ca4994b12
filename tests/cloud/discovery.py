"""Holds requests and replies to Google's discovery documents, which tools/unpack-discovery fetches."""
import functools
import json
import re
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "build/discovery"
DOCUMENTS = {"/compute/v1/": "compute.v1", "/compute/beta/": "compute.beta", "/v2/": "tpu.v2",
             "/bigquery/v2/": "bigquery.v2"}
TYPES = {"string": str, "boolean": bool, "integer": int, "number": (int, float), "array": list, "object": dict}


class Violation(Exception):
    pass


class Document:
    def __init__(self, name, served):
        path = FOLDER / f"{name}.json"
        if not path.exists():
            raise Violation(f"there is no {path}; run tools/unpack-discovery")
        self.text = json.loads(path.read_bytes())
        self.routes = [(self.pattern(method), method) for method in self.methods(self.text) if method["id"] in served]

    def methods(self, resource):
        yield from resource.get("methods", {}).values()
        for inner in resource.get("resources", {}).values():
            yield from self.methods(inner)

    def pattern(self, method):
        path = "/" + self.text["servicePath"] + method.get("flatPath", method["path"])
        return re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/:]+)", path))

    def find(self, verb, path):
        for pattern, method in self.routes:
            if method["httpMethod"] == verb and (match := pattern.fullmatch(path)):
                return method, match.groupdict()
        raise Violation(f"no method is {verb} {path}")

    def check_request(self, method, parts, query, body):
        for name, value in (parts | query).items():
            described = method["parameters"].get(name) or self.text["parameters"].get(name)
            if described is None and name in query:
                raise Violation(f"{method['id']} has no parameter {name}")
            if described and not re.fullmatch(described.get("pattern", ".*"), value):
                raise Violation(f"{method['id']}: {name}={value} is not of its form")
        if "requestId" in query and not re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", query["requestId"]):
            raise Violation(f"{query['requestId']} is no UUID")
        if (body is None) != ("request" not in method):
            raise Violation(f"{method['id']} has the wrong kind of body")
        if body is not None:
            self.check(body, method["request"], method["id"])

    def check(self, value, schema, where):
        schema = self.text["schemas"][schema["$ref"]] if "$ref" in schema else schema
        if value is None or schema["type"] == "any":
            return
        if not isinstance(value, TYPES[schema["type"]]) or (isinstance(value, bool) and schema["type"] != "boolean"):
            raise Violation(f"{where} is no {schema['type']}: {value!r}")
        if "enum" in schema and value not in schema["enum"]:
            raise Violation(f"{where} cannot be {value}")
        if schema.get("format") in ("int64", "uint64") and not re.fullmatch(r"-?\d+", value):
            raise Violation(f"{where} is no number: {value}")
        if "pattern" in schema and isinstance(value, str) and not re.fullmatch(schema["pattern"], value):
            raise Violation(f"{where} is not of its form: {value}")
        for element in value if isinstance(value, list) else ():
            self.check(element, schema["items"], where + "[]")
        for name, member in value.items() if isinstance(value, dict) else ():
            described = schema.get("properties", {}).get(name) or schema.get("additionalProperties")
            if described is None:
                raise Violation(f"{where} has no member {name}")
            self.check(member, described, f"{where}.{name}")


@functools.cache
def load(name, served):
    return Document(name, served)


def document_for(path, served):
    for prefix, name in DOCUMENTS.items():
        if path.startswith(prefix):
            return load(name, served)
    raise Violation(f"no service is at {path}")
