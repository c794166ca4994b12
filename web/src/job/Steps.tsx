import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { bytes, duration, number, percent } from "../lib/format";
import { phaseOf } from "../lib/jobs";
import { useResource } from "../lib/resource";
import type { Job, JobSteps } from "../lib/types";
import { Card, Figure, StateBadge } from "../parts/Figures";
import { Loaded, Notice } from "../parts/Notice";

function Efficiency({ job, elapsed, used }: { job: Job; elapsed: number; used: JobSteps }) {
  const { cpu_seconds, core_seconds, memory_bytes, held_memory_bytes } = used;
  if (!used.measured) return null;
  return (
    <section class="figures" aria-label="Efficiency">
      <Figure
        label="CPU efficiency"
        value={percent(cpu_seconds, core_seconds)}
        note={`${duration(cpu_seconds)} of ${duration(core_seconds)}`}
        of={[cpu_seconds, core_seconds]}
      />
      {held_memory_bytes > 0 && (
        <Figure
          label="Peak memory"
          value={percent(memory_bytes, held_memory_bytes)}
          note={`${bytes(memory_bytes)} of ${bytes(held_memory_bytes)}`}
          of={[memory_bytes, held_memory_bytes]}
        />
      )}
      {job.time_limit > 0 && (
        <Figure
          label="Time used"
          value={percent(elapsed, job.time_limit)}
          note={`${duration(elapsed)} of ${duration(job.time_limit)}`}
          of={[elapsed, job.time_limit]}
        />
      )}
    </section>
  );
}

function StepTable({ used }: { used: JobSteps }) {
  if (used.steps.length === 0) return <Notice title="It has no steps" />;
  return (
    <div class="scroll-x" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>Step</th>
            <th>Name</th>
            <th>State</th>
            <th>Nodes</th>
            {["Tasks", "Time", "CPU time", "Memory", "Exit"].map((title) => (
              <th key={title} class="right">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {used.steps.map((step) => {
            const running = step.state === "RUNNING";
            const known = used.measured || !running;
            return (
              <tr key={step.id}>
                <td class="mono">{step.id}</td>
                <td>{step.name}</td>
                <td>
                  <StateBadge state={step.state} />
                </td>
                <td class="mono">{step.nodes}</td>
                <td class="right">{number(step.tasks)}</td>
                <td class="right">{duration(step.elapsed)}</td>
                <td class="right">{known && duration(step.cpu_seconds)}</td>
                <td class="right">{known && bytes(step.memory_bytes)}</td>
                <td class="right">{!running && (step.signal ? `signal ${step.signal}` : step.exit_code)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

/** The job's efficiency, then `children`, then its steps. */
export function Steps({ job, elapsed, children }: { job: Job; elapsed: number; children: ComponentChildren }) {
  const everyMs = phaseOf(job) === "finished" ? Infinity : 3000;
  const resource = useResource<JobSteps>(`jobs/${encodeURIComponent(job.display_id)}/steps`, { everyMs });
  const { data, refresh } = resource;
  useEffect(() => refresh, [job.state, refresh]);
  const leftOut = data && data.step_count > data.steps.length;
  return (
    <>
      {data && <Efficiency job={job} elapsed={elapsed} used={data} />}
      {children}
      <Card
        title="Steps"
        tools={leftOut && <span class="soft">{`The last ${data.steps.length} of ${number(data.step_count)}`}</span>}
      >
        <Loaded resource={resource} what="its steps">
          {(used) => <StepTable used={used} />}
        </Loaded>
      </Card>
    </>
  );
}
