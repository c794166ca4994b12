import { clockTime, date, DAY, HOUR, MINUTE } from "../lib/format";
import { color } from "../lib/theme";
import type { Job } from "../lib/types";
import type { Box, Layout } from "./layout";

export const AXIS_HEIGHT = 28;

/** Where times and rows are on the canvas. */
export interface Frame {
  width: number;
  left: number;
  rowHeight: number;
  since: number;
  until: number;
  now: number;
}

type Pen = CanvasRenderingContext2D;

const TICKS = [5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY];

const xOf = ({ left, width, since, until }: Frame, time: number) =>
  left + Math.min(1, Math.max(0, (time - since) / (until - since))) * (width - left);

export function rectangleOf(frame: Frame, box: Box) {
  const x = xOf(frame, box.start);
  const height = Math.max((box.bottom - box.top) * frame.rowHeight, Math.min(2, frame.rowHeight));
  return { x, y: AXIS_HEIGHT + box.top * frame.rowHeight, width: xOf(frame, box.end) - x, height };
}

function paintAxes(pen: Pen, frame: Frame, rows: Layout["rows"]): void {
  const { width, left, rowHeight, since, until } = frame;
  const [line, soft] = [color("line"), color("soft")];
  const step = TICKS.find((tick) => (tick / (until - since)) * (width - left) >= 64) ?? 7 * DAY;
  const zone = new Date(since * 1000).getTimezoneOffset() * MINUTE;
  pen.textAlign = "center";
  for (let time = Math.ceil((since - zone) / step) * step + zone; time < until; time += step) {
    const x = Math.round(xOf(frame, time));
    pen.fillStyle = line;
    pen.fillRect(x, AXIS_HEIGHT, 1, rows.length * rowHeight);
    pen.fillStyle = soft;
    const label = (time - zone) % DAY === 0 ? date(time) : clockTime(time);
    if (Math.abs(x - xOf(frame, frame.now)) > 38 && x < width - 20) pen.fillText(label, x, AXIS_HEIGHT / 2);
  }
  pen.textAlign = "right";
  const every = Math.ceil(15 / rowHeight) * (rowHeight < 5 ? 2 : 1);
  for (let row = 0; row < rows.length; row += every) {
    const y = AXIS_HEIGHT + row * rowHeight;
    pen.fillStyle = line;
    pen.fillRect(left, Math.round(y), width - left, 1);
    pen.fillStyle = soft;
    pen.fillText(rows[row]?.name ?? "", left - 8, y + Math.max(rowHeight / 2, 5), left - 8);
  }
}

function paintOutages(pen: Pen, frame: Frame, rows: Layout["rows"]): void {
  const x = xOf(frame, frame.now);
  pen.fillStyle = color("outage");
  rows.forEach((node, row) => {
    if (node.out_of_service) pen.fillRect(x, AXIS_HEIGHT + row * frame.rowHeight, frame.width - x, frame.rowHeight);
  });
}

function hatching(pen: Pen, ink: string): CanvasPattern | string {
  const tile = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
  const tilePen = tile.getContext("2d");
  if (!tilePen) return ink;
  tilePen.strokeStyle = ink;
  tilePen.stroke(new Path2D("M-2 10L10-2M-2 2L2-2M6 10L10 6"));
  return pen.createPattern(tile, "repeat") ?? ink;
}

export function paint(pen: Pen, frame: Frame, layout: Layout, colorOf: (job: Job) => string): void {
  pen.font = `11px ${getComputedStyle(document.body).fontFamily}`;
  pen.textBaseline = "middle";
  paintOutages(pen, frame, layout.rows);
  paintAxes(pen, frame, layout.rows);
  const [reserved, text, onFill, surface] = [color("reserved"), color("text"), color("on-series"), color("surface")];
  const stripes = hatching(pen, reserved);
  const nowX = Math.round(xOf(frame, frame.now));
  pen.textAlign = "left";
  for (const box of layout.boxes) {
    const whole = rectangleOf(frame, box);
    if (whole.width <= 0) continue;
    const gap = whole.height > 4 ? 1 : 0;
    const [x, y, width, height] = [whole.x, whole.y + gap, Math.max(1, whole.width - 1), whole.height - gap];
    const ink = box.job ? colorOf(box.job) : reserved;
    const solid = box.job && box.job.state !== "PENDING";
    const shape = new Path2D();
    shape.roundRect(x, y, width, height, height > 6 ? 3 : 0);
    if (box.job && !solid) {
      pen.fillStyle = surface;
      pen.fill(shape);
    }
    pen.globalAlpha = solid ? 1 : box.job ? (height > 4 ? 0.22 : 0.4) : 0.45;
    pen.fillStyle = box.job ? ink : stripes;
    pen.fill(shape);
    pen.globalAlpha = 1;
    pen.strokeStyle = ink;
    if (!solid && height > 4) pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
    if (height < 12 || width < 36) continue;
    // Clear of the line that marks the present.
    const labelX = nowX > x && nowX < x + Math.min(120, width - 30) ? nowX : x;
    pen.save();
    pen.clip(new Path2D(`M${x} ${y}h${width - 4}v${height}h${4 - width}z`));
    pen.fillStyle = solid ? onFill : text;
    pen.fillText(box.job?.name ?? box.reservation?.name ?? "", labelX + 6, y + Math.min(height / 2, 11) + 0.5);
    pen.restore();
  }
  pen.fillStyle = text;
  pen.fillRect(nowX - 0.75, AXIS_HEIGHT - 4, 1.5, layout.rows.length * frame.rowHeight + 4);
  pen.textAlign = "center";
  pen.font = `600 ${pen.font}`;
  pen.fillText("Now", nowX, AXIS_HEIGHT / 2);
}
