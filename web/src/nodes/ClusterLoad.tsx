import { useMemo } from "preact/hooks";
import { megabytes, number, percent, sum } from "../lib/format";
import type { Node } from "../lib/types";
import { Figure } from "../parts/Figures";
import { statusOf, useNodes } from "./status";

/** What is allocated of these nodes. */
export function Allocated({ nodes }: { nodes: Node[] }) {
  const figure = (label: string, key: "cpus" | "gpus" | "memory", show: (amount: number) => string) => {
    const part = sum(nodes.map((node) => node[`allocated_${key}`]));
    const whole = sum(nodes.map((node) => node[key]));
    const note = `${show(part)} of ${show(whole)}`;
    return whole > 0 && <Figure label={label} value={percent(part, whole)} note={note} of={[part, whole]} />;
  };
  return (
    <>
      {figure("CPUs allocated", "cpus", number)}
      {figure("GPUs allocated", "gpus", number)}
      {figure("Memory allocated", "memory", megabytes)}
    </>
  );
}

export function ClusterLoad() {
  const { data, error } = useNodes(2000);
  const figures = useMemo(() => {
    if (!data) return null;
    const { nodes } = data;
    const out = nodes.filter((node) => ["drain", "down", "absent"].includes(statusOf(node))).length;
    return (
      <>
        <Allocated nodes={nodes} />
        <Figure
          label="Nodes in service"
          value={number(nodes.length - out)}
          note={`of ${number(nodes.length)}`}
          of={[nodes.length - out, nodes.length]}
        />
      </>
    );
  }, [data]);
  if (error && !data) return null;
  return (
    <section class="figures cluster-load" aria-label="Load">
      {figures}
    </section>
  );
}
