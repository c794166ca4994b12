// The cells have no handlers of their own, and one stop for the Tab key among them, so that 10,000 stay light.
import { useMemo, useState } from "preact/hooks";
import { count, number, percent, sum } from "../lib/format";
import type { Node } from "../lib/types";
import { Tooltip } from "../parts/Figures";
import { statusName, statusOf } from "./status";

export interface Group {
  name: string;
  nodes: Node[];
}

const MOST_NAMED = 160;
const MOST_LARGE = 1500;

const cellOf = (event: Event) => (event.target as Element).closest<HTMLElement>("[data-node]");

/** The cell that an arrow key leads to. */
function neighbour(cells: HTMLElement[], from: HTMLElement, key: string): HTMLElement | undefined {
  const index = cells.indexOf(from);
  if (key === "ArrowRight" || key === "ArrowLeft") return cells[index + (key === "ArrowRight" ? 1 : -1)];
  if (key === "Home" || key === "End") return cells.at(key === "Home" ? 0 : -1);
  if (key !== "ArrowDown" && key !== "ArrowUp") return undefined;
  const step = key === "ArrowDown" ? 1 : -1;
  const origin = from.getBoundingClientRect();
  let nextRow: HTMLElement | undefined;
  for (let at = index + step, cell; (cell = cells[at]) && Math.abs(at - index) < 2000; at += step) {
    const box = cell.getBoundingClientRect();
    if ((box.top - origin.top) * step < 1) continue;
    if (Math.abs(box.left - origin.left) < origin.width / 2) return cell;
    nextRow ??= cell;
  }
  return nextRow;
}

function Label({ node }: { node: Node }) {
  const status = statusOf(node);
  return (
    <>
      <b>{node.name}</b>
      <small>
        {status === "mixed" || status === "full" ? `${node.allocated_cpus}/${node.cpus}` : statusName(node)}
      </small>
    </>
  );
}

interface Props {
  groups: Group[];
  /** The others are dimmed. */
  matches: (node: Node) => boolean;
  chosen: string;
  onChoose: (name: string) => void;
}

export function NodeMap({ groups, matches, chosen, onChoose }: Props) {
  const [pointed, setPointed] = useState<{ name: string; x: number; y: number }>();
  const byName = useMemo(
    () => new Map(groups.flatMap(({ nodes }) => nodes.map((node) => [node.name, node]))),
    [groups],
  );
  const named = byName.size <= MOST_NAMED;
  const tabStop = byName.has(chosen) ? chosen : groups[0]?.nodes[0]?.name;

  const sections = useMemo(
    () =>
      groups.map(({ name, nodes }) => (
        <section
          key={name}
          class={nodes.length > (named ? 24 : 128) || groups.length === 1 ? "card wide" : "card"}
          aria-label={name}
        >
          <header>
            <h2>{name}</h2>
            <span class="soft">
              {count(nodes.length, "node")} ·{" "}
              {percent(sum(nodes.map((node) => node.allocated_cpus)), sum(nodes.map((node) => node.cpus)))} in use
            </span>
          </header>
          <div class="cells">
            {nodes.map((node) => (
              <button
                key={node.name}
                type="button"
                class={`cell ${statusOf(node)}${matches(node) ? "" : " dimmed"}`}
                style={{ "--used": percent(node.allocated_cpus, node.cpus) }}
                data-node={node.name}
                tabIndex={node.name === tabStop ? 0 : -1}
                aria-label={`${node.name}: ${statusName(node)}`}
                aria-pressed={node.name === chosen}
              >
                {named && <Label node={node} />}
              </button>
            ))}
          </div>
        </section>
      )),
    [groups, matches, chosen, named, tabStop],
  );

  const tip = pointed && byName.get(pointed.name);
  return (
    <div
      class={`node-map ${named ? "named" : byName.size <= MOST_LARGE ? "large" : "small"}`}
      onClick={(event) => {
        const name = cellOf(event)?.dataset.node;
        if (name) onChoose(name === chosen ? "" : name);
      }}
      onKeyDown={(event) => {
        const from = cellOf(event);
        const cells = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-node]")];
        const to = from && neighbour(cells, from, event.key);
        if (!to) return;
        event.preventDefault();
        to.focus();
      }}
      onPointerOver={(event) => {
        const name = event.pointerType === "mouse" && cellOf(event)?.dataset.node;
        setPointed(name ? { name, x: event.clientX, y: event.clientY } : undefined);
      }}
      onPointerLeave={() => setPointed(undefined)}
    >
      {sections}
      {tip && (
        <Tooltip x={pointed.x} y={pointed.y}>
          <strong>
            {tip.name} · {statusName(tip)}
          </strong>
          <span>{`${number(tip.allocated_cpus)} of ${count(tip.cpus, "CPU")}`}</span>
          {tip.gpus > 0 && <span>{`${tip.allocated_gpus} of ${count(tip.gpus, "GPU")}`}</span>}
          {tip.reason && <span>{tip.reason}</span>}
        </Tooltip>
      )}
    </div>
  );
}
