// Slurm's many states of a node, reduced to what a map can show at a glance.
import { isNodeEvent, type Resource, useResource } from "../lib/resource";
import type { Node, NodeList } from "../lib/types";

export const STATUS_NAMES = {
  idle: "Idle",
  mixed: "Partly used",
  full: "Full",
  reserved: "Reserved",
  drain: "Draining or drained",
  down: "Down",
  absent: "Not yet seen",
};
export type Status = keyof typeof STATUS_NAMES;
export const STATUSES = Object.keys(STATUS_NAMES) as Status[];

export function statusOf({ state, allocated_cpus, cpus }: Node): Status {
  if (/UNKNOWN|FUTURE/.test(state) && !/DRAIN/.test(state)) return "absent";
  if (/DOWN/.test(state)) return "down";
  if (/DRAIN|FAIL/.test(state)) return "drain";
  if (/NOT_RESPONDING/.test(state)) return "down";
  if (allocated_cpus > 0) return allocated_cpus < cpus && !/ALLOCATED/.test(state) ? "mixed" : "full";
  return /RESERVED|MAINT/.test(state) ? "reserved" : "idle";
}

export function statusName(node: Node): string {
  const status = statusOf(node);
  if (status === "down" && !/DOWN/.test(node.state)) return "Not responding";
  if (status === "drain") return node.allocated_cpus > 0 ? "Draining" : "Drained";
  return STATUS_NAMES[status];
}

export const useNodes = (restMs: number): Resource<NodeList> =>
  useResource<NodeList>("nodes", { everyMs: 30_000, after: isNodeEvent, restMs });
