// The page's copy of the queue. It is listed once, and then only the jobs that events name are asked for again. So
// searching, sorting and scrolling cost the controller nothing.
import { type ApiError, asApiError, sleep } from "../lib/api";
import { Cell } from "../lib/cell";
import { connection, lastEvent, visible, voidsAll } from "../lib/live";
import type { Job } from "../lib/types";
import { listJobs } from "./listing";
import { type Order, orderOf } from "./order";

// docs/dashboard.md states it.
const MOST_JOBS = 250_000;
const IDS_PER_REQUEST = 2000;
const TICK_MS = 250;
const RETRY_MS = 2000;
/** After a listing, the page rests this many times as long as it took. */
const REST_FACTOR = 3;
const LONGEST_REST_MS = 3000;
// Priorities, reasons and expected starts drift without any event.
const RELIST_ALL_MS = 300_000;
const RELIST_SHOWN_MS = 4000;

export interface Snapshot {
  jobs: Job[];
  status: "loading" | "whole" | "cut short";
  error?: ApiError;
}

class Queue {
  readonly snapshot = new Cell<Snapshot>({ jobs: [], status: "loading" });
  /** The rows on the screen. */
  shown: Job[] = [];

  private readonly stop = new AbortController();
  private order: Order = orderOf("");
  /** Not yet in the snapshot. Null for a job that has gone. */
  private changes = new Map<number, Job | null>();
  private stale = new Set<number>();
  private allDue = 0;
  private shownDue = 0;
  private publishDue = 0;

  private readonly unfollow = lastEvent.follow((event) => {
    if (voidsAll(event) || (event.kind === "ready" && this.listedBlind)) this.relist();
    if (event.job_id !== undefined) this.stale.add(event.job_id);
  });
  /** A listing that began without the stream may have missed a change. */
  private listedBlind = false;

  constructor() {
    void this.keepListing();
  }

  close(): void {
    this.stop.abort();
    this.unfollow();
  }

  relist = (): void => {
    this.allDue = 0;
  };

  sort(order: Order): void {
    if (order === this.order) return;
    this.order = order;
    this.publish();
  }

  /** The old rows are in order already, which makes the sort little more than a merge. */
  private publish(news: Partial<Snapshot> = {}): void {
    const began = performance.now();
    const changes = this.changes;
    this.changes = new Map();
    const jobs = this.snapshot.value.jobs.filter((job) => !changes.has(job.job_id));
    for (const job of changes.values()) if (job) jobs.push(job);
    this.snapshot.set({ ...this.snapshot.value, jobs: jobs.sort(this.order), ...news });
    this.publishDue = began + TICK_MS + 10 * (performance.now() - began);
  }

  /** Those of `expected` that the listing lacks have gone. Returns whether it was whole. */
  private async list(query: Record<string, string>, expected: number[] = []): Promise<boolean> {
    const missing = new Set(expected);
    const whole = await listJobs({ ...query, limit: String(MOST_JOBS) }, this.stop.signal, (jobs) => {
      for (const job of jobs) {
        missing.delete(job.job_id);
        this.changes.set(job.job_id, job);
      }
      if (this.snapshot.value.status === "loading" && performance.now() >= this.publishDue) this.publish();
    });
    for (const id of missing) this.changes.set(id, null);
    return whole;
  }

  private async listAll(): Promise<void> {
    this.listedBlind = lastEvent.value.id === "";
    this.stale = new Set();
    this.allDue = performance.now() + RELIST_ALL_MS;
    const known = this.snapshot.value.jobs.map((job) => job.job_id);
    const whole = await this.list({}, known);
    if (!whole) await this.list({ mine: "true" });
    this.publish({ status: whole ? "whole" : "cut short", error: undefined });
  }

  private async listStale(): Promise<void> {
    const ids = [...this.stale];
    this.stale = new Set();
    for (let at = 0; at < ids.length; at += IDS_PER_REQUEST) {
      const some = ids.slice(at, at + IDS_PER_REQUEST);
      await this.list({ job_ids: some.join(",") }, some);
    }
    this.publish();
  }

  private async catchUp(): Promise<void> {
    const now = performance.now();
    if (now >= this.shownDue) {
      this.shownDue = now + RELIST_SHOWN_MS;
      for (const job of this.shown) if (job.state === "PENDING" && !job.held) this.stale.add(job.job_id);
    }
    const mostlyStale = this.stale.size > IDS_PER_REQUEST + this.snapshot.value.jobs.length / 2;
    if (now >= this.allDue || mostlyStale) await this.listAll();
    else if (this.stale.size > 0) await this.listStale();
  }

  private async keepListing(): Promise<void> {
    const { signal } = this.stop;
    for (let tries = 0; tries < 200 && connection.value === "connecting"; tries++) await sleep(10, signal);
    while (!signal.aborted) {
      const began = performance.now();
      try {
        if (visible.value) await this.catchUp();
        await sleep(TICK_MS + Math.min(REST_FACTOR * (performance.now() - began), LONGEST_REST_MS), signal);
      } catch (error) {
        this.publish({ error: asApiError(error) });
        this.relist();
        await sleep(RETRY_MS, signal);
      }
    }
  }
}

let queue: Queue | undefined;

/** It is kept from its first use until the user signs out. */
export const theQueue = (): Queue => (queue ??= new Queue());

export function forgetQueue(): void {
  queue?.close();
  queue = undefined;
}
