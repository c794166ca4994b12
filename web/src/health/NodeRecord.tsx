// One node's holds, checks and history.
import { useNow } from "../lib/clock";
import { moment } from "../lib/format";
import { isNodeEvent, useResource } from "../lib/resource";
import type { Health } from "../lib/types";
import { Verdict } from "./Verdict";

export function NodeRecord({ name }: { name: string }) {
  const now = useNow();
  const path = `health?nodes=${encodeURIComponent(name)}`;
  const node = useResource<Health>(path, { everyMs: 10_000, after: isNodeEvent }).data?.nodes[0];
  if (!node) return null;
  return (
    <>
      {node.holds.length > 0 && (
        <section class="node-record" aria-label="Holds">
          <h3>Holds</h3>
          <ul>
            {node.holds.map((hold) => (
              <li key={hold.owner}>
                <bdi>{hold.reason}</bdi>
                <span class="soft">{`${hold.owner} · cause ${hold.cause} · ${moment(hold.since, now)}`}</span>
              </li>
            ))}
            <li class="soft">{`Outlook: ${node.outlook}.`}</li>
          </ul>
        </section>
      )}
      {node.findings.length > 0 && (
        <section class="node-record" aria-label="Checks">
          <h3>Checks</h3>
          <ul>
            {node.findings.map((finding) => (
              <li key={finding.check}>
                <span>
                  {finding.check} <Verdict of={finding.outcome} />
                </span>
                <bdi class="soft">{finding.message}</bdi>
              </li>
            ))}
          </ul>
        </section>
      )}
      {node.history.length > 0 && (
        <section class="node-record" aria-label="History">
          <h3>History</h3>
          <ul>
            {[...node.history].reverse().map((event, index) => (
              <li key={index}>
                <bdi>{event.text}</bdi>
                <span class="soft">{moment(event.time, now)}</span>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}
