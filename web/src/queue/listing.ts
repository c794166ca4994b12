// GET /sluice/v1/queue: a line with the columns' names, then a line for each page of rows.
import { ApiError, lines, sleep } from "../lib/api";
import type { Job } from "../lib/types";

// Lines may arrive faster than they are read, and the browser paints only in between.
const BUSY_MS = 100;
const FRAME_MS = 16;

interface Line {
  columns?: (keyof Job)[];
  rows?: unknown[][];
  end?: "whole" | "cut_short";
}

/** Passes on the jobs as they arrive. Returns whether those were all. */
export async function listJobs(
  query: Record<string, string>,
  signal: AbortSignal,
  take: (jobs: Job[]) => void,
): Promise<boolean> {
  let columns: string[] = [];
  // Objects that are copies of one pattern share its layout in memory.
  let pattern: Record<string, unknown> = {};
  const toJob = (row: unknown[]) => {
    const job = { ...pattern };
    columns.forEach((name, index) => (job[name] = row[index]));
    return job as unknown as Job;
  };
  let pauseDue = 0;
  let end: Line["end"];
  for await (const batch of lines(`queue?${new URLSearchParams(query).toString()}`, signal)) {
    for (const text of batch) {
      const line = JSON.parse(text) as Line;
      if (line.columns) {
        columns = line.columns;
        pattern = Object.fromEntries(columns.map((name) => [name, null]));
      }
      if (line.rows) take(line.rows.map(toJob));
      end = line.end;
      if (line.rows && performance.now() >= pauseDue) {
        await sleep(FRAME_MS, signal);
        pauseDue = performance.now() + BUSY_MS;
      }
    }
  }
  if (!end) throw new ApiError("The listing broke off.", 0);
  return end === "whole";
}
