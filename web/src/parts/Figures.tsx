// Small ways to show a fact.
import type { ComponentChildren } from "preact";
import { sentenceCase } from "../lib/format";

const TONES: Record<string, string> = {
  RUNNING: "active",
  COMPLETING: "active",
  PENDING: "waiting",
  SUSPENDED: "held",
  SPECIAL_EXIT: "held",
  RESV_DEL_HOLD: "held",
  COMPLETED: "good",
  CANCELLED: "quiet",
  REQUEUED: "quiet",
};

export function StateBadge({ state, held }: { state: string; held?: boolean }) {
  if (held && state === "PENDING") return <span class="badge held">Held</span>;
  return <span class={`badge ${TONES[state] ?? "bad"}`}>{sentenceCase(state)}</span>;
}

export function Bar({ part, whole }: { part: number; whole: number }) {
  return (
    <span class="bar" aria-hidden="true">
      <span style={{ width: `${whole > 0 ? Math.min(100, (100 * part) / whole) : 0}%` }} />
    </span>
  );
}

interface FigureProps {
  label: string;
  value: string;
  note: string;
  of?: [part: number, whole: number];
}

export function Figure({ label, value, note, of }: FigureProps) {
  return (
    <div class="figure" role="group" aria-label={label}>
      <span class="label">{label}</span>
      <span class="reading">
        <strong>{value}</strong> <span class="note">{note}</span>
      </span>
      {of && <Bar part={of[0]} whole={of[1]} />}
    </div>
  );
}

/** Leaves out the facts that are empty. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Card({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export const Swatch = ({ color }: { color: string }) => <i class="swatch" style={{ background: color }} />;

/** Beside the pointer, on the side that has room. */
export function Tooltip({ x, y, children }: { x: number; y: number; children: ComponentChildren }) {
  const across = x < innerWidth / 2 ? { left: `${x + 14}px` } : { right: `${innerWidth - x + 14}px` };
  const down = y < innerHeight * 0.7 ? { top: `${y + 14}px` } : { bottom: `${innerHeight - y + 14}px` };
  return (
    <div class="tooltip" role="tooltip" style={{ ...across, ...down }}>
      {children}
    </div>
  );
}
