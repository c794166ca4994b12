import { useMemo } from "preact/hooks";
import { useCell } from "../lib/cell";
import { useNow } from "../lib/clock";
import { DAY, HOUR, moment } from "../lib/format";
import { size } from "../lib/jobs";
import { useResource } from "../lib/resource";
import { jobLink, useParameter, useTitle } from "../lib/route";
import { SERIES_COLORS, seriesColor, theme } from "../lib/theme";
import type { Job, Plan, Reservation } from "../lib/types";
import { PartitionSelect, Search, Segments } from "../parts/Controls";
import { Card, Swatch } from "../parts/Figures";
import { Loaded, Notice } from "../parts/Notice";
import { layOut } from "./layout";
import { Timeline } from "./Timeline";

const SPANS = { "12h": 12 * HOUR, "1h": HOUR, "4h": 4 * HOUR, "2d": 2 * DAY, "7d": 7 * DAY };
const SPAN_ORDER = ["1h", "4h", "12h", "2d", "7d"] as const;
const MOST_LISTED = 20;

const payerOf = (job: Job) => job.account || job.user;

/** The accounts that hold most get a color, in the order of their names so that the colors stay put. */
function coloredPayers(jobs: Job[]): string[] {
  const cpus = new Map<string, number>();
  for (const job of jobs) cpus.set(payerOf(job), (cpus.get(payerOf(job)) ?? 0) + job.cpus);
  const largest = [...cpus].sort((a, b) => b[1] - a[1]).slice(0, SERIES_COLORS);
  return largest.map(([name]) => name).sort();
}

function NextStarts({ jobs }: { jobs: Job[] }) {
  const now = useNow();
  if (jobs.length === 0) return <Notice title="No start is planned" />;
  return (
    <div class="scroll-x" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {["Starts", "Job", "Name", "User", "Size"].map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {jobs.map((job) => (
            <tr key={job.job_id}>
              <td>{moment(job.start_time, now)}</td>
              <td class="mono">
                <a href={jobLink(job.display_id)}>{job.display_id}</a>
              </td>
              <td>{job.name}</td>
              <td>{job.user}</td>
              <td>{size(job)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Reservations({ all }: { all: Reservation[] }) {
  const now = useNow();
  if (all.length === 0) return <Notice title="Nothing is reserved" />;
  return (
    <div class="scroll-x" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {["Name", "From", "Until", "Nodes"].map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {all.map(({ name, maintenance, start_time, end_time, nodes }) => (
            <tr key={name}>
              <td>
                {name} {maintenance && <span class="badge reserved">Maintenance</span>}
              </td>
              <td>{moment(start_time, now)}</td>
              <td>{end_time ? moment(end_time, now) : "No end"}</td>
              <td class="mono">{nodes}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Planned({ plan }: { plan: Plan }) {
  const [partition, setPartition] = useParameter("partition");
  const [search, setSearch] = useParameter("q");
  const [span, setSpan] = useParameter("span", Object.keys(SPANS) as (keyof typeof SPANS)[]);
  const currentTheme = useCell(theme);
  const layout = useMemo(() => layOut(plan, partition, search.trim()), [plan, partition, search]);
  const partitions = useMemo(() => new Set(plan.nodes.flatMap((node) => node.partitions)), [plan]);
  const jobs = useMemo(() => [...new Set(layout.boxes.flatMap(({ job }) => job ?? []))], [layout]);
  const palette = useMemo(() => {
    const colors = new Map(coloredPayers(jobs).map((name, index) => [name, seriesColor(index)]));
    const rest = seriesColor(SERIES_COLORS);
    return { currentTheme, colors, of: (job: Job) => colors.get(payerOf(job)) ?? rest };
  }, [jobs, currentTheme]);
  const next = useMemo(() => jobs.filter((job) => job.state === "PENDING").slice(0, MOST_LISTED), [jobs]);

  return (
    <div class="stack">
      <Card
        title="Plan"
        tools={
          <div class="tools">
            <Search label="Search nodes" hint="Nodes by name" value={search} onChange={setSearch} />
            <PartitionSelect names={partitions} value={partition} onChange={setPartition} />
            <Segments label="Time ahead" options={SPAN_ORDER} value={span} onChange={setSpan} />
          </div>
        }
      >
        {layout.boxes.length === 0 ? (
          <Notice title={layout.rows.length > 0 ? "Nothing runs, and nothing is planned" : "No node matches"} />
        ) : (
          <>
            <Timeline layout={layout} span={SPANS[span]} colorOf={palette.of} />
            <footer class="key">
              {[...palette.colors].map(([name, color]) => (
                <span key={name}>
                  <Swatch color={color} /> {name}
                </span>
              ))}
              {jobs.some((job) => !palette.colors.has(payerOf(job))) && (
                <span>
                  <Swatch color="var(--series-rest)" /> All others
                </span>
              )}
              <span class="apart">
                <i class="swatch running" /> Running
              </span>
              <span>
                <i class="swatch planned" /> Planned
              </span>
              <span>
                <i class="swatch reserved" /> Reserved
              </span>
              <span>
                <Swatch color="var(--outage)" /> Out of service
              </span>
              {plan.cut_short && <span>There are more jobs than are shown.</span>}
            </footer>
          </>
        )}
      </Card>
      <div class="halves">
        <Card title="Next to start">
          <NextStarts jobs={next} />
        </Card>
        <Card title="Reservations">
          <Reservations all={plan.reservations} />
        </Card>
      </div>
    </div>
  );
}

export function PlanView() {
  useTitle("Plan");
  const resource = useResource<Plan>("plan", {
    everyMs: 30_000,
    after: (event) => event.kind.includes("."),
    restMs: 3000,
  });
  return (
    <div class="page">
      <h1 class="unseen">Plan</h1>
      <Loaded resource={resource} what="the plan">
        {(plan) => <Planned plan={plan} />}
      </Loaded>
    </div>
  );
}
