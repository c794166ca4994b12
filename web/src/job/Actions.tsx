import { useState } from "preact/hooks";
import { change } from "../lib/api";
import { phaseOf } from "../lib/jobs";
import { useIdentity } from "../lib/session";
import type { Job } from "../lib/types";
import { Confirm, useAction } from "../parts/Dialog";

const act = (method: "POST" | "DELETE", id: string, body?: object) =>
  change(method, `slurm/v0.0.45/job/${encodeURIComponent(id)}`, body);

interface Props {
  job: Job;
  id: string;
  wholeArray: boolean;
  onDone: () => void;
}

export function Actions({ job, id, wholeArray, onDone }: Props) {
  const { user, operator, coordinator } = useIdentity();
  const action = useAction(onDone);
  const [confirming, setConfirming] = useState(false);
  if (job.user !== user && !operator && !coordinator) return null;
  const noun = wholeArray ? "array" : "job";
  const waits = phaseOf(job) === "pending";
  return (
    <div class="actions">
      {waits && (
        <button
          type="button"
          class="button"
          aria-busy={action.busy}
          onClick={() => action.run(() => act("POST", id, { hold: !job.held }))}
        >
          {job.held ? "Release" : "Hold"}
        </button>
      )}
      <button type="button" class="button danger" onClick={() => setConfirming(true)}>
        Cancel {noun}
      </button>
      {action.problem}
      {confirming && (
        <Confirm
          title={`Cancel ${noun} ${id}?`}
          verb={`Cancel ${noun}`}
          refusal="Keep it"
          work={() => act("DELETE", id).then(onDone)}
          onClose={() => setConfirming(false)}
        >
          <p>
            {wholeArray
              ? "All of its tasks will be cancelled, including those that run."
              : waits
                ? "It will leave the queue without running."
                : "Its processes will be killed."}{" "}
            This cannot be undone.
          </p>
        </Confirm>
      )}
    </div>
  );
}
