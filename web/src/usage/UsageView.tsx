import { useMemo } from "preact/hooks";
import { useNow } from "../lib/clock";
import { DAY, duration, HOUR, MINUTE, number, percent, sum } from "../lib/format";
import { useResource } from "../lib/resource";
import { useParameter, useTitle } from "../lib/route";
import type { Usage, Waits } from "../lib/types";
import { Segments } from "../parts/Controls";
import { Card, Figure } from "../parts/Figures";
import { Loaded, Notice } from "../parts/Notice";
import { Chart, type Series } from "./Chart";
import { FairShare } from "./FairShare";

const RANGES = {
  "24 hours": { step: HOUR, periods: 24 },
  "7 days": { step: 6 * HOUR, periods: 28 },
  "30 days": { step: DAY, periods: 30 },
};
const RANGE_NAMES = Object.keys(RANGES) as (keyof typeof RANGES)[];
const RESOURCES: Record<string, string> = { cpu: "CPU", "gres/gpu": "GPU" };
const WAIT_STEPS = [
  1,
  5,
  15,
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  30 * MINUTE,
  ...[1, 2, 6, 12, 24, 48, 168, 720].map((hours) => hours * HOUR),
];
const FRESHNESS = { everyMs: 600_000 };

const usedIn = (usage: Usage) => sum([...usage.series.flatMap(({ values }) => values), ...usage.others]);

function UsageChart({ usage, noun }: { usage: Usage; noun: string }) {
  const series = useMemo(() => {
    // From seconds in each period to the average that was in use.
    const average = (values: number[]) =>
      values.map((seconds, at) => seconds / Math.max(1, (usage.times[at + 1] ?? 0) - (usage.times[at] ?? 0)));
    // By name, so that the colors stay put from one period to another.
    const all = [...usage.series]
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map(({ name, values }, index): Series => ({
        name,
        color: `series-${index}`,
        kind: "bar",
        values: average(values),
      }));
    if (sum(usage.others) > 0)
      all.push({ name: "All others", color: "series-rest", kind: "bar", values: average(usage.others) });
    all.push({
      name: "Cluster size",
      color: "soft",
      kind: "limit",
      values: average(usage.capacity).map((size) => size || null),
    });
    return all;
  }, [usage]);
  if (usage.series.length === 0) return <Notice title={`No job used a ${noun} in this period`} />;
  return <Chart label={`${noun}s in use over time`} times={usage.times} series={series} show={number} height={280} />;
}

function WaitChart({ waits }: { waits: Waits }) {
  const series = useMemo((): Series[] => {
    const known = (values: number[]) => values.map((value, at) => (waits.started[at] ? value : null));
    return [
      { name: "Median", color: "accent", kind: "line", values: known(waits.median) },
      { name: "90th percentile", color: "series-1", kind: "line", values: known(waits.ninetieth) },
    ];
  }, [waits]);
  if (sum(waits.started) === 0) return <Notice title="No job started in this period" />;
  return (
    <Chart
      label="Waits over time"
      times={waits.times}
      series={series}
      show={duration}
      steps={WAIT_STEPS}
      height={250}
    />
  );
}

function Totals({ usage, waits, noun }: { usage?: Usage; waits?: Waits; noun: string }) {
  const started = waits && sum(waits.started);
  return (
    <section class="figures totals" aria-label="Totals">
      {usage && (
        <>
          <Figure label="Allocated" value={percent(usedIn(usage), sum(usage.capacity))} note={`of all ${noun}s`} />
          <Figure label="Used" value={number(Math.round(usedIn(usage) / HOUR))} note={`${noun} hours`} />
        </>
      )}
      {waits && (
        <>
          <Figure label="Started" value={number(started ?? 0)} note={waits.cut_short ? "jobs or more" : "jobs"} />
          <Figure
            label="Median wait"
            value={started ? duration(waits.overall_median) : "–"}
            note={started ? `90% within ${duration(waits.overall_ninetieth)}` : ""}
          />
        </>
      )}
    </section>
  );
}

/** The query for periods that begin on the hours or days of the browser's zone, and of which the last has begun. */
function usePeriods(range: keyof typeof RANGES): string {
  const { step, periods } = RANGES[range];
  const zone = new Date().getTimezoneOffset() * MINUTE;
  const since = (Math.floor((useNow() - 1 - zone) / step) - periods + 1) * step + zone;
  return `since=${since}&step=${step}`;
}

export function UsageView() {
  useTitle("Usage");
  const [range, setRange] = useParameter("range", RANGE_NAMES);
  const [by, setBy] = useParameter("by", ["account", "user"]);
  const [resource, setResource] = useParameter("resource", Object.keys(RESOURCES));
  const periods = usePeriods(range);
  const usage = useResource<Usage>(`usage?${periods}&resource=${resource}&by_user=${String(by === "user")}`, FRESHNESS);
  const waits = useResource<Waits>(`waits?${periods}`, FRESHNESS);
  const noun = RESOURCES[resource] ?? "";
  const hasGpus = resource !== "cpu" || usage.data?.resources.includes("gres/gpu");
  return (
    <div class="page stack">
      <div class="toolbar">
        <h1>Usage</h1>
        <Segments label="Period" options={RANGE_NAMES} value={range} onChange={setRange} />
      </div>
      <Totals usage={usage.data} waits={waits.data} noun={noun} />
      <Card
        title={`${noun}s in use`}
        tools={
          <div class="tools">
            {hasGpus && (
              <Segments
                label="Resource"
                options={Object.keys(RESOURCES)}
                value={resource}
                onChange={setResource}
                show={(name) => RESOURCES[name]}
              />
            )}
            <Segments
              label="Split"
              options={["account", "user"]}
              value={by}
              onChange={setBy}
              show={(name) => `By ${name}`}
            />
          </div>
        }
      >
        <Loaded resource={usage} what="usage">
          {(data) => <UsageChart usage={data} noun={noun} />}
        </Loaded>
      </Card>
      <div class="halves">
        <Card
          title="Wait before starting"
          tools={waits.data?.cut_short && <span class="soft">Of the earliest jobs only</span>}
        >
          <Loaded resource={waits} what="waits">
            {(data) => <WaitChart waits={data} />}
          </Loaded>
        </Card>
        <FairShare />
      </div>
    </div>
  );
}
