// Turns the plan into boxes: time across, and a row for each node down. Jobs that share a node share its row.
import type { Job, NodeRanges, Plan, Reservation } from "../lib/types";

export interface Box {
  start: number;
  end: number;
  /** In rows. */
  top: number;
  bottom: number;
  job?: Job;
  reservation?: Reservation;
}

export interface Layout {
  rows: Plan["nodes"];
  boxes: Box[];
}

const SLACK = 1e-6;

function* indicesOf(ranges: NodeRanges): Generator<number> {
  for (let at = 0; at < ranges.length; at += 2) {
    for (let index = ranges[at] ?? 0; index <= (ranges[at + 1] ?? -1); index++) yield index;
  }
}

/** The first gap of that height among `taken`, which are in order; else the widest. */
function gapIn(taken: Box[], row: number, height: number): [top: number, bottom: number] {
  let widest: [number, number] = [row + 1 - height, row + 1 - height];
  let top = row;
  for (const next of [...taken, { top: row + 1, bottom: row + 1 }]) {
    if (next.top - top >= height - SLACK) return [top, top + height];
    if (next.top - top > widest[1] - widest[0]) widest = [top, next.top];
    top = Math.max(top, next.bottom);
  }
  return widest[1] - widest[0] > SLACK ? widest : [row + 1 - height, row + 1];
}

/** Joins it to the box before, if that ends where it begins. */
function add(boxes: Box[], box: Box): void {
  const last = boxes.at(-1);
  const same = last && last.job === box.job && last.reservation === box.reservation;
  if (same && Math.abs(last.bottom - box.top) < SLACK) last.bottom = box.bottom;
  else boxes.push({ ...box });
}

/** Of the partition's nodes whose names contain `search`. */
export function layOut(plan: Plan, partition: string, search: string): Layout {
  const rows: Plan["nodes"] = [];
  const rowOf = plan.nodes.map((node) =>
    (!partition || node.partitions.includes(partition)) && node.name.includes(search) ? rows.push(node) - 1 : -1,
  );
  const boxes: Box[] = [];
  for (const reservation of plan.reservations) {
    const { start_time: start, end_time } = reservation;
    for (const index of indicesOf(reservation.ranges)) {
      const top = rowOf[index] ?? -1;
      if (top >= 0) add(boxes, { start, end: end_time || Infinity, top, bottom: top + 1, reservation });
    }
  }
  const taken = rows.map((): Box[] => []);
  for (const { job, ranges, whole_nodes } of [...plan.jobs].sort((a, b) => a.job.start_time - b.job.start_time)) {
    const start = job.start_time;
    const end = job.end_time || Infinity;
    const indices = [...indicesOf(ranges)];
    for (const index of indices) {
      const row = rowOf[index] ?? -1;
      const others = taken[row]?.filter((box) => box.end > start);
      if (!others) continue;
      const height = whole_nodes ? 1 : Math.min(1, job.cpus / indices.length / (plan.nodes[index]?.cpus || 1));
      const [top, bottom] = gapIn(others, row, height);
      const box = { start, end, top, bottom, job };
      taken[row] = [...others, box].sort((a, b) => a.top - b.top);
      add(boxes, box);
    }
  }
  return { rows, boxes };
}
