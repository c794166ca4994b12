"""Compares the permissions on standard input with the provider's calls. The stand-in serves those, and no other."""
import sys

from project import HANDLERS

VERBS = {"aggregatedList": "list", "insert": "create", "bulkInsert": "create", "wait": "get"}


def permission_for(method):
    _, kind, verb = method.split(".")
    if kind == "instanceGroupManagerResizeRequests":
        kind, verb = "instanceGroupManagers", "get" if verb == "get" else "update"
    return f"compute.{kind}.{VERBS.get(verb, verb)}"


needed = {permission_for(method) for method in HANDLERS if method.startswith("compute.")}
granted = set(sys.stdin.read().split())
for word, permissions in ("withheld", needed - granted), ("besides", granted - needed):
    for permission in sorted(permissions):
        print(word, permission)
