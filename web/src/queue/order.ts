import { phaseOf } from "../lib/jobs";
import type { Job } from "../lib/types";

export type Order = (a: Job, b: Job) => number;

const PHASE_RANKS = { running: 0, pending: 1, finished: 3 };
const rank = (job: Job) => (job.held && job.state === "PENDING" ? 2 : PHASE_RANKS[phaseOf(job)]);
const text = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);
const byId: Order = (a, b) => (a.array_job_id || a.job_id) - (b.array_job_id || b.job_id) || a.job_id - b.job_id;
const started = (job: Job) => (phaseOf(job) === "pending" ? Number.MAX_SAFE_INTEGER : job.start_time);

/** Running jobs, the newest first; then waiting ones by priority; held ones; and those that ended, the latest first. */
const natural: Order = (a, b) => {
  const [mine, theirs] = [rank(a), rank(b)];
  if (mine !== theirs) return mine - theirs;
  if (mine === PHASE_RANKS.running) return b.start_time - a.start_time;
  return mine === PHASE_RANKS.finished ? b.end_time - a.end_time : b.priority - a.priority;
};

const COLUMNS: Record<string, Order> = {
  id: byId,
  name: (a, b) => text(a.name, b.name),
  user: (a, b) => text(a.user, b.user),
  account: (a, b) => text(a.account, b.account),
  partition: (a, b) => text(a.partition, b.partition),
  state: (a, b) => rank(a) - rank(b) || text(a.state, b.state),
  size: (a, b) => a.node_count - b.node_count || a.cpus - b.cpus || a.gpus - b.gpus,
  time: (a, b) => started(b) - started(a) || b.submit_time - a.submit_time,
  where: (a, b) => text(a.nodes || a.reason, b.nodes || b.reason),
  priority: (a, b) => a.priority - b.priority,
};

const made = new Map<string, Order>();

/** "user", or "-user" for the reverse. The same name gives the same function. */
export function orderOf(name: string): Order {
  const column = Object.entries(COLUMNS).find(([key]) => key === name.replace(/^-/, ""))?.[1] ?? natural;
  const sign = name.startsWith("-") ? -1 : 1;
  const order = made.get(name) ?? ((a, b) => sign * column(a, b) || byId(a, b));
  made.set(name, order);
  return order;
}
