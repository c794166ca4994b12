import type { ComponentChildren } from "preact";
import { count, duration, moment, number } from "../lib/format";
import { phaseOf, runTime, size } from "../lib/jobs";
import { jobLink } from "../lib/route";
import type { Job } from "../lib/types";
import { Bar, StateBadge } from "../parts/Figures";

interface Column {
  /** Also its class, and its order's name. */
  key: string;
  title: string;
  cell: (job: Job, now: number) => ComponentChildren;
}

function time(job: Job, now: number): ComponentChildren {
  const phase = phaseOf(job);
  if (phase === "pending") return <span class="soft">waited {duration(now - job.submit_time)}</span>;
  const ran = runTime(job, now);
  if (phase === "finished") return duration(ran);
  return (
    <>
      {duration(ran)} {job.time_limit > 0 && <span class="soft">of {duration(job.time_limit)}</span>}
      {job.time_limit > 0 && <Bar part={ran} whole={job.time_limit} />}
    </>
  );
}

function where(job: Job, now: number): ComponentChildren {
  if (phaseOf(job) !== "pending") return <span class="mono">{job.nodes}</span>;
  return (
    <>
      {job.reason} {job.start_time > now && <span class="soft">· starts {moment(job.start_time, now)}</span>}
    </>
  );
}

export const COLUMNS: Column[] = [
  {
    key: "id",
    title: "Job",
    cell: (job) => (
      <a href={jobLink(job.display_id)} tabIndex={-1} title={job.display_id}>
        {job.display_id}
      </a>
    ),
  },
  {
    key: "name",
    title: "Name",
    cell: (job) => (
      <>
        <bdi>{job.name}</bdi> {job.tasks > 1 && <span class="soft">{count(job.tasks, "task")}</span>}
      </>
    ),
  },
  { key: "state", title: "State", cell: (job) => <StateBadge state={job.state} held={job.held} /> },
  { key: "user", title: "User", cell: (job) => job.user },
  { key: "account", title: "Account", cell: (job) => job.account },
  { key: "partition", title: "Partition", cell: (job) => job.partition },
  { key: "size", title: "Size", cell: size },
  { key: "time", title: "Time", cell: time },
  { key: "where", title: "Nodes or reason", cell: where },
  { key: "priority", title: "Priority", cell: (job) => number(job.priority) },
];
