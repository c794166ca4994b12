import { useNow } from "../lib/clock";
import { count, duration, megabytes, moment, number } from "../lib/format";
import { useShortcuts } from "../lib/hooks";
import { phaseOf } from "../lib/jobs";
import type { LiveEvent } from "../lib/live";
import { useResource } from "../lib/resource";
import { route, searchLink, useTitle } from "../lib/route";
import type { JobDetail } from "../lib/types";
import { Card, Facts, StateBadge } from "../parts/Figures";
import { Icon } from "../parts/Icon";
import { Loaded, Notice } from "../parts/Notice";
import { Actions } from "./Actions";
import { Output } from "./Output";
import { Steps } from "./Steps";

// The queue as the user left it, with its search.
let queuePlace = "/queue";
addEventListener("hashchange", ({ oldURL }) => {
  const { hash } = new URL(oldURL);
  if (hash.startsWith("#/queue")) queuePlace = hash.slice(1);
});

const filter = (key: string, value: string) => value && <a href={searchLink(`${key}:${value}`)}>{value}</a>;
const code = (text: string) => text && <span class="mono">{text}</span>;

function Details({ detail }: { detail: JobDetail }) {
  const now = useNow();
  const { job } = detail;
  const phase = phaseOf(job);
  const ran = job.nodes !== "";
  const at = (time: number) => time > 0 && moment(time, now);
  return (
    <Card title="Details">
      <Facts
        facts={{
          User: filter("user", job.user),
          Account: filter("account", job.account),
          Partition: filter("partition", job.partition),
          QOS: job.qos,
          Array: job.array_job_id > 0 && <a href={searchLink(`array:${job.array_job_id}`)}>{job.array_job_id}</a>,
          Size: `${count(job.node_count, "node")} · ${count(job.cpus, "CPU")}`,
          GPUs: job.gpus,
          Memory: detail.memory > 0 && megabytes(detail.memory),
          Nodes: code(job.nodes),
          Priority: phase === "pending" && number(job.priority),
          Submitted: at(job.submit_time),
          [phase === "pending" ? "Should start" : "Started"]: (ran || phase === "pending") && at(job.start_time),
          Ended: phase === "finished" && at(job.end_time),
          "Run time": ran && duration(detail.elapsed),
          "Time limit": job.time_limit > 0 ? duration(job.time_limit) : "None",
          Exit: ran && phase === "finished" && (detail.signal ? `Signal ${detail.signal}` : `Code ${detail.exit_code}`),
          Restarts: detail.restarts,
          Command: code(detail.command),
          Folder: code(detail.work_dir),
          Comment: detail.comment,
        }}
      />
    </Card>
  );
}

function Explanation({ title, text }: { title: string; text: string }) {
  const [first, ...rest] = text.trim().split("\n");
  return (
    <Card title={title}>
      <div class="explanation">
        <p class="lead">{first}</p>
        {rest.map((line, index) => (
          <p key={index} style={{ paddingLeft: `${line.search(/\S|$/) / 2}em` }}>
            {line}
          </p>
        ))}
      </div>
    </Card>
  );
}

function Page({ reference, detail, refresh }: { reference: string; detail: JobDetail; refresh: () => void }) {
  const { job } = detail;
  const phase = phaseOf(job);
  const ran = job.nodes !== "" || job.state === "COMPLETING";
  const shownId = detail.whole_array ? reference : job.display_id;
  return (
    <>
      <header class="job-head">
        <div>
          <h1>
            <bdi>{job.name}</bdi> <StateBadge state={job.state} held={job.held} />
          </h1>
          <p class="soft">
            {detail.whole_array ? `Array ${reference}, showing ${job.display_id}` : `Job ${job.display_id}`}
            {!detail.in_queue && " · no longer in the queue"}
          </p>
        </div>
        {phase !== "finished" && <Actions job={job} id={shownId} wholeArray={detail.whole_array} onDone={refresh} />}
      </header>
      <div class="job-body">
        <div class="stack">
          {phase === "pending" && <Explanation title="Why it waits" text={detail.explanation} />}
          {phase === "finished" && job.state !== "COMPLETED" && (
            <Explanation title="What happened" text={detail.explanation} />
          )}
          {ran && (
            <Steps key={job.display_id} job={job} elapsed={detail.elapsed}>
              {(detail.output_path || detail.error_path) && <Output key={detail.restarts} detail={detail} />}
            </Steps>
          )}
        </div>
        <Details detail={detail} />
      </div>
    </>
  );
}

export function JobView({ reference }: { reference: string }) {
  useTitle(`Job ${reference}`);
  useShortcuts({ Escape: () => route.go(queuePlace) });
  const id = parseInt(reference);
  const after = (event: LiveEvent) => [event.job_id, event.array_job_id, event.het_job_id].includes(id);
  const resource = useResource<JobDetail>(`jobs/${encodeURIComponent(reference)}`, { everyMs: 5000, after });
  const unknown = resource.error?.status === 404 || resource.error?.status === 400;
  return (
    <div class="page">
      <a class="back" href={`#${queuePlace}`}>
        <Icon name="back" /> Queue
      </a>
      {unknown ? (
        <Notice icon="search" title={`There is no job ${reference}`}>
          <p>It never existed, has been purged, or is not yours to see.</p>
        </Notice>
      ) : (
        <Loaded resource={resource} what="this job">
          {(detail) => <Page reference={reference} detail={detail} refresh={resource.refresh} />}
        </Loaded>
      )}
    </div>
  );
}
