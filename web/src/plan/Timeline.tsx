import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useCell } from "../lib/cell";
import { useNow } from "../lib/clock";
import { moment } from "../lib/format";
import { useSize } from "../lib/hooks";
import { size } from "../lib/jobs";
import { jobLink } from "../lib/route";
import { theme } from "../lib/theme";
import type { Job } from "../lib/types";
import { Tooltip } from "../parts/Figures";
import type { Box, Layout } from "./layout";
import { AXIS_HEIGHT, type Frame, paint, rectangleOf } from "./paint";

// The past that is shown reaches to the oldest job's start, within these parts of the time ahead.
const LEAST_PAST = 0.02;
const MOST_PAST = 0.2;
const REPAINT_SECONDS = 10;

function Tip({ box: { job, reservation, start, end }, now }: { box: Box; now: number }) {
  const period = `${moment(start, now)} to ${end === Infinity ? "no end" : moment(end, now)}`;
  return (
    <>
      <strong>{job ? `${job.display_id} ${job.name}` : `Reservation ${reservation?.name ?? ""}`}</strong>
      <span>{job ? `${job.user} · ${size(job)}` : reservation?.nodes}</span>
      <span>{job?.state === "PENDING" ? `Planned for ${period}` : period}</span>
    </>
  );
}

export function Timeline({ layout, span, colorOf }: { layout: Layout; span: number; colorOf: (job: Job) => string }) {
  const holder = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width } = useSize(holder);
  const now = Math.ceil(useNow() / REPAINT_SECONDS) * REPAINT_SECONDS;
  const currentTheme = useCell(theme);
  const [pointed, setPointed] = useState<{ box: Box; x: number; y: number }>();

  const rows = layout.rows.length;
  const rowHeight = Math.min(56, Math.max(520, innerHeight - 260) / rows);
  const height = Math.ceil(AXIS_HEIGHT + rows * rowHeight + 6);
  const frame = useMemo((): Frame => {
    const longest = layout.rows.reduce((most, { name }) => Math.max(most, name.length), 0);
    const left = Math.min(120, 12 + 6.5 * longest);
    const oldest = layout.boxes.reduce((least, box) => Math.min(least, box.start), now - LEAST_PAST * span);
    return { width, left, rowHeight, since: Math.max(oldest, now - MOST_PAST * span), until: now + span, now };
  }, [layout, width, rowHeight, now, span]);

  useLayoutEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen || frame.width === 0) return;
    pen.canvas.width = frame.width * devicePixelRatio;
    pen.canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    paint(pen, frame, layout, colorOf);
  }, [frame, layout, colorOf, height, currentTheme]);

  const boxAt = ({ offsetX, offsetY }: MouseEvent) =>
    layout.boxes.findLast((box) => {
      const { x, y, width: across, height: down } = rectangleOf(frame, box);
      return offsetX >= x && offsetX < x + across && offsetY >= y && offsetY < y + down;
    });

  return (
    <div ref={holder} class="timeline">
      <canvas
        ref={canvas}
        role="img"
        aria-label="Running jobs, planned starts and reservations, by node and time. The tables below list them."
        style={{ height: `${height}px`, cursor: pointed?.box.job ? "pointer" : "default" }}
        onMouseMove={(event) => {
          const box = boxAt(event);
          setPointed(box && { box, x: event.clientX, y: event.clientY });
        }}
        onMouseLeave={() => setPointed(undefined)}
        onClick={(event) => {
          const job = boxAt(event)?.job;
          if (job) location.assign(jobLink(job.display_id));
        }}
      />
      {pointed && (
        <Tooltip x={pointed.x} y={pointed.y}>
          <Tip box={pointed.box} now={now} />
        </Tooltip>
      )}
    </div>
  );
}
