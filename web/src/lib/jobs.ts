// What several views say of a job.
import { count } from "./format";
import type { Job } from "./types";

export type Phase = "running" | "pending" | "finished";

const PHASES: Record<string, Phase> = {
  RUNNING: "running",
  SUSPENDED: "running",
  COMPLETING: "running",
  PENDING: "pending",
  SPECIAL_EXIT: "pending",
  RESV_DEL_HOLD: "pending",
};

export const phaseOf = (job: Job): Phase => PHASES[job.state] ?? "finished";

/** Seconds since its start, with any suspension. */
export function runTime(job: Job, now: number): number {
  if (phaseOf(job) === "pending" || job.nodes === "") return 0;
  return Math.max(0, (job.state === "RUNNING" || job.state === "SUSPENDED" ? now : job.end_time) - job.start_time);
}

/** Of a job on several nodes it tells those, since one that waits for whole nodes asks for few CPUs. */
export function size(job: Job): string {
  const main = job.node_count > 1 ? count(job.node_count, "node") : count(job.cpus, "CPU");
  return job.gpus > 0 ? `${main} · ${count(job.gpus, "GPU")}` : main;
}
