import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useCell } from "../lib/cell";
import { number } from "../lib/format";
import { useShortcuts } from "../lib/hooks";
import { phaseOf } from "../lib/jobs";
import { jobLink, useParameter, useTitle } from "../lib/route";
import { useIdentity } from "../lib/session";
import type { Job } from "../lib/types";
import { ClusterLoad } from "../nodes/ClusterLoad";
import { PartitionSelect, Search, Segments } from "../parts/Controls";
import { Failure, Loading, Notice } from "../parts/Notice";
import { JobTable, openJob } from "./JobTable";
import { orderOf } from "./order";
import { isJobId, matcherOf } from "./search";
import { theQueue } from "./store";

const TABS = ["all", "running", "pending", "finished"] as const;
type Tab = (typeof TABS)[number];
const TAB_NAMES = { all: "All", running: "Running", pending: "Pending", finished: "Ended" };

function select(all: Job[], words: string, tab: Tab) {
  const matches = matcherOf(words);
  const jobs: Job[] = [];
  const counts = { all: 0, running: 0, pending: 0, finished: 0 };
  for (const job of all) {
    if (!matches(job)) continue;
    const phase = phaseOf(job);
    counts[phase] += job.tasks;
    counts.all += job.tasks;
    if (tab === "all" || tab === phase) jobs.push(job);
  }
  return { jobs, counts };
}

function partitionsOf(jobs: Job[]): string[] {
  const lists = new Set<string>();
  for (const job of jobs) lists.add(job.partition);
  return [...lists].flatMap((list) => list.split(","));
}

export function QueueView() {
  useTitle("Queue");
  const { user } = useIdentity();
  const queue = theQueue();
  const { jobs: all, status, error } = useCell(queue.snapshot);
  const [search, setSearch] = useParameter("q");
  const [tab, setTab] = useParameter("show", TABS);
  const [partition, setPartition] = useParameter("partition");
  const [mine, setMine] = useParameter("mine");
  const [sort, setSort] = useParameter("sort");
  useLayoutEffect(() => queue.sort(orderOf(sort)), [queue, sort]);
  const toggleMine = () => setMine(mine ? "" : "1");
  useShortcuts({ m: toggleMine });

  const words = [search, partition && `partition:${partition}`, mine && `user:${user}`].join(" ").trim();
  const { jobs, counts } = useMemo(() => select(all, words, tab), [all, words, tab]);
  const partitions = useMemo(() => partitionsOf(all), [all]);
  const scroller = useRef<HTMLDivElement>(null);
  const typed = search.trim();

  const onEnter = () => {
    if (isJobId(typed)) location.assign(jobLink(typed));
    else if (jobs.length === 1 && jobs[0]) openJob(jobs[0]);
    else scroller.current?.focus();
  };

  const whenEmpty =
    error && all.length === 0 ? (
      <Failure error={error} what="the queue" retry={queue.relist} />
    ) : status === "loading" ? (
      <Loading />
    ) : words || tab !== "all" ? (
      <Notice icon="search" title="No job matches">
        {isJobId(typed) && <a href={jobLink(typed)}>Look for job {typed} among past jobs</a>}
        <a href="#/queue">Show all jobs</a>
      </Notice>
    ) : (
      <Notice title="The queue is empty">
        <p>
          Jobs appear here as they are submitted. Try <code>sbatch --wrap hostname</code>.
        </p>
      </Notice>
    );

  return (
    <div class="queue-view" aria-busy={status === "loading"}>
      <h1 class="unseen">Queue</h1>
      <ClusterLoad />
      <div class="toolbar">
        <Search
          label="Search jobs"
          hint="Search by id, name or user:alice"
          value={search}
          onChange={setSearch}
          onEnter={onEnter}
          onDown={() => scroller.current?.focus()}
        />
        <Segments
          label="State"
          options={TABS}
          value={tab}
          onChange={setTab}
          show={(option) => (
            <>
              {TAB_NAMES[option]} <span class="tally">{number(counts[option])}</span>
            </>
          )}
        />
        <PartitionSelect names={partitions} value={partition} onChange={setPartition} />
        <button type="button" class="button" aria-pressed={mine !== ""} onClick={toggleMine}>
          Mine
        </button>
      </div>
      {status === "cut short" && (
        <p class="soft">The queue is too long to show whole. All of your own jobs are here.</p>
      )}
      <JobTable
        jobs={jobs}
        view={[words, tab, sort].join("\n")}
        sort={sort}
        onSort={setSort}
        scroller={scroller}
        whenEmpty={whenEmpty}
      />
    </div>
  );
}
