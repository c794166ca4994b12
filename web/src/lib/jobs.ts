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

export function size(job: Job): string {
  const parts = [count(job.cpus, "CPU")];
  if (job.gpus > 0) parts.push(count(job.gpus, "GPU"));
  return parts.join(" · ");
}
