// A search is words that must all match: "relax", "user:alice", "-state:held".
import type { Job } from "../lib/types";

type Test = (job: Job) => boolean;

const stateOf = (job: Job) => (job.held && job.state === "PENDING" ? "held" : job.state);

/** These match a whole value, or one of a list of them. */
const EXACT = new Map<string, (job: Job) => string>([
  ["user", (job) => job.user],
  ["account", (job) => job.account],
  ["partition", (job) => job.partition],
  ["qos", (job) => job.qos],
  ["state", stateOf],
  ["array", (job) => String(job.array_job_id)],
]);
const PARTIAL = new Map<string, (job: Job) => string>([
  ["name", (job) => job.name],
  ["reason", (job) => job.reason],
]);

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

function testOf(word: string): Test {
  if (word.length > 1 && word.startsWith("-")) {
    const opposite = testOf(word.slice(1).replace(/^-+/, ""));
    return (job) => !opposite(job);
  }
  const [, key = "", value = ""] = /^(\w+):(.*)$/.exec(word) ?? [];
  const exact = EXACT.get(key.toLowerCase());
  const field = exact ?? PARTIAL.get(key.toLowerCase());
  if (field) {
    const any = value.split(",").filter(Boolean).map(escaped).join("|");
    const pattern = new RegExp(exact && any ? `(^|,)(${any})(,|$)` : any, "i");
    return (job) => pattern.test(field(job));
  }
  const pattern = new RegExp(escaped(word), "i");
  return (job) =>
    pattern.test(job.name) ||
    pattern.test(job.user) ||
    pattern.test(job.account) ||
    pattern.test(job.partition) ||
    pattern.test(job.reason) ||
    pattern.test(job.nodes) ||
    job.display_id.startsWith(word) ||
    String(job.job_id) === word;
}

export function matcherOf(search: string): Test {
  const tests = search.split(/\s+/).filter(Boolean).map(testOf);
  return (job) => tests.every((test) => test(job));
}

export const isJobId = (text: string): boolean => /^\d+([_+]\d+)?$/.test(text);
