import type { ComponentChildren } from "preact";
import { useNow } from "../lib/clock";
import { moment, number } from "../lib/format";
import { isNodeEvent, useResource } from "../lib/resource";
import { jobLink, useTitle } from "../lib/route";
import type { Check, Health, NodeHealth } from "../lib/types";
import { Card, Figure } from "../parts/Figures";
import { Loaded, Notice } from "../parts/Notice";
import { Verdict } from "./Verdict";

const MOST_NODES = 500;
const MOST_RUNS = 50;

function Table({ titles, children }: { titles: string[]; children: ComponentChildren }) {
  return (
    <div class="scroll-x" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {titles.map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

function troubleOf({ reason, findings }: NodeHealth): string {
  const bad = findings.find(({ outcome }) => outcome === "failed" || outcome === "error");
  return reason || (bad ? `${bad.check}: ${bad.message}` : "");
}

function Nodes({ nodes }: { nodes: NodeHealth[] }) {
  if (nodes.length === 0) return <Notice title="No node needs attention" />;
  return (
    <Table titles={["Node", "State", "Reason", "Held by", "Outlook"]}>
      {nodes.slice(0, MOST_NODES).map((node) => (
        <tr key={node.name}>
          <td class="mono">
            <a href={`#/nodes?node=${encodeURIComponent(node.name)}`}>{node.name}</a>
          </td>
          <td>{node.state}</td>
          <td>
            <bdi>{troubleOf(node)}</bdi>
          </td>
          <td>{node.holds.map(({ owner }) => owner).join(", ")}</td>
          <td>{node.outlook}</td>
        </tr>
      ))}
    </Table>
  );
}

function Checks({ checks }: { checks: Check[] }) {
  if (checks.length === 0) {
    return (
      <Notice title="No check is configured">
        <p>
          Name some in <code>health.conf</code>.
        </p>
      </Notice>
    );
  }
  return (
    <Table titles={["Check", "Condition", "Type", "When", "Passed", "Failed", "Errors"]}>
      {checks.map((check) => (
        <tr key={check.name}>
          <td>{check.name}</td>
          <td>
            <Verdict of={check.condition} />
          </td>
          <td>{check.gates ? "gate" : check.active ? "active" : "passive"}</td>
          <td>{check.when.join(", ")}</td>
          <td>{`${number(check.passing)} of ${number(check.nodes)}`}</td>
          <td>{number(check.failing)}</td>
          <td>{number(check.erring)}</td>
        </tr>
      ))}
    </Table>
  );
}

function Runs({ checks }: { checks: Check[] }) {
  const now = useNow();
  const runs = checks.flatMap(({ name, runs: own }) => own.map((run) => ({ name, ...run })));
  if (runs.length === 0) return null;
  runs.sort((a, b) => b.submit_time - a.submit_time);
  return (
    <Card title="Jobs of checks">
      <Table titles={["Check", "Job", "Nodes", "Outcome", "Submitted", "Message"]}>
        {runs.slice(0, MOST_RUNS).map((run, index) => (
          <tr key={index}>
            <td>{run.name}</td>
            <td class="mono">{run.job_id > 0 && <a href={jobLink(String(run.job_id))}>{run.job_id}</a>}</td>
            <td class="mono">{run.nodes}</td>
            <td>
              <Verdict of={run.outcome} />
            </td>
            <td>{moment(run.submit_time, now)}</td>
            <td>
              <bdi>{run.message}</bdi>
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

export function HealthView() {
  useTitle("Health");
  const resource = useResource<Health>("health", { everyMs: 10_000, after: isNodeEvent });
  return (
    <div class="page">
      <Loaded resource={resource} what="the nodes' health">
        {({ nodes, checks, healing, max_healing }) => (
          <div class="stack">
            <h1 class="unseen">Health</h1>
            <section class="figures" aria-label="Summary">
              <Figure label="Need attention" value={number(nodes.length)} note="nodes" />
              <Figure label="Held" value={number(nodes.filter(({ holds }) => holds.length > 0).length)} note="nodes" />
              <Figure label="Healing" value={number(healing)} note={`of at most ${number(max_healing)}`} />
            </section>
            <Card
              title="Nodes"
              tools={nodes.length > MOST_NODES && <span class="soft">{`The first ${MOST_NODES}`}</span>}
            >
              <Nodes nodes={nodes} />
            </Card>
            <Card title="Checks">
              <Checks checks={checks} />
            </Card>
            <Runs checks={checks} />
          </div>
        )}
      </Loaded>
    </div>
  );
}
