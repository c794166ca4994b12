import { useEffect, useState } from "preact/hooks";
import { NodeRecord } from "../health/NodeRecord";
import { change } from "../lib/api";
import { useNow } from "../lib/clock";
import { count, moment, number } from "../lib/format";
import { size } from "../lib/jobs";
import { jobLink } from "../lib/route";
import { useIdentity } from "../lib/session";
import type { Job, Node } from "../lib/types";
import { Confirm, useAction } from "../parts/Dialog";
import { Facts } from "../parts/Figures";
import { IconButton } from "../parts/Icon";
import { listJobs } from "../queue/listing";
import { Allocated } from "./ClusterLoad";
import { statusName, statusOf } from "./status";

const update = (node: Node, body: object) =>
  change("POST", `slurm/v0.0.45/node/${encodeURIComponent(node.name)}`, body);

function Actions({ node, onDone }: { node: Node; onDone: () => void }) {
  const action = useAction(onDone);
  const [draining, setDraining] = useState(false);
  return (
    <div class="actions">
      {!/DRAIN/.test(node.state) && (
        <button type="button" class="button" onClick={() => setDraining(true)}>
          Drain
        </button>
      )}
      {/DRAIN|DOWN|FAIL/.test(node.state) && (
        <button
          type="button"
          class="button filled"
          aria-busy={action.busy}
          onClick={() => action.run(() => update(node, { state: ["RESUME"] }))}
        >
          Resume
        </button>
      )}
      {action.problem}
      {draining && (
        <Confirm
          title={`Drain ${node.name}?`}
          verb="Drain"
          refusal="Leave it"
          work={(form) => update(node, { state: ["DRAIN"], reason: form.get("reason") }).then(onDone)}
          onClose={() => setDraining(false)}
        >
          <p>Its jobs will run to their end, and it will take no new ones.</p>
          <label>
            Reason
            <input name="reason" required pattern=".*\S.*" maxLength={200} autocomplete="off" />
          </label>
        </Confirm>
      )}
    </div>
  );
}

/** They are listed again whenever the nodes are. */
function Jobs({ node }: { node: Node }) {
  const [jobs, setJobs] = useState<Job[] | "failed">();
  useEffect(() => {
    const stop = new AbortController();
    const found: Job[] = [];
    const query = { node: node.name, states: "RUNNING,SUSPENDED,COMPLETING" };
    listJobs(query, stop.signal, (page) => found.push(...page)).then(
      () => setJobs(found),
      () => stop.signal.aborted || setJobs("failed"),
    );
    return () => stop.abort();
  }, [node]);
  if (!jobs) return null;
  if (jobs === "failed") return <p class="soft">Could not load its jobs.</p>;
  if (jobs.length === 0) return <p class="soft">No job {node.allocated_cpus > 0 && "of yours "}runs here.</p>;
  return (
    <div>
      <h3>{count(jobs.length, "job")}</h3>
      <ul class="node-jobs">
        {jobs.map((job) => (
          <li key={job.job_id}>
            <a href={jobLink(job.display_id)}>
              <span class="mono">{job.display_id}</span> <bdi>{job.name}</bdi>
            </a>
            <span class="soft">
              {job.user} · {size(job)}
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function NodePanel({ node, onClose, onChange }: { node: Node; onClose: () => void; onChange: () => void }) {
  const now = useNow();
  const { admin } = useIdentity();
  return (
    <aside class="card node-panel" aria-label={`Node ${node.name}`}>
      <header>
        <h2>{node.name}</h2>
        <span class={`badge ${statusOf(node)}`}>{statusName(node)}</span>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      <div class="stack">
        {node.reason && (
          <p class="reason">
            <bdi>{node.reason}</bdi>
            <span class="soft">
              {[node.reason_user, node.reason_time && moment(node.reason_time, now)].filter(Boolean).join(", ")}
            </span>
          </p>
        )}
        {admin && <Actions node={node} onDone={onChange} />}
        <Allocated nodes={[node]} />
        <Facts
          facts={{
            State: <span class="mono">{node.state}</span>,
            Partitions: node.partitions.join(", "),
            Topology: node.unit,
            Features: node.features.join(", "),
            Load: number(node.load),
          }}
        />
        <Jobs node={node} />
        <NodeRecord name={node.name} />
      </div>
    </aside>
  );
}
