import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { useCell } from "../lib/cell";
import { clockTime, date, DAY } from "../lib/format";
import { useSize } from "../lib/hooks";
import { color, theme } from "../lib/theme";
import { Swatch, Tooltip } from "../parts/Figures";

export interface Series {
  name: string;
  /** Of styles/theme.css. */
  color: string;
  /** Bars are stacked. */
  kind: "bar" | "line" | "limit";
  values: (number | null)[];
}

interface Props {
  label: string;
  /** The bounds of the periods: one more than each series has values. */
  times: number[];
  series: Series[];
  show: (value: number) => string;
  /** The distances that the lines of the grid may have. */
  steps?: number[];
  height: number;
}

function stacked(series: Series[]): Series[] {
  const sums: number[] = [];
  const raised = series.map((one) =>
    one.kind === "bar"
      ? { ...one, values: one.values.map((value, at) => (sums[at] = (sums[at] ?? 0) + (value ?? 0))) }
      : one,
  );
  // The tallest bars are drawn first, and the lower ones over them.
  return [...raised.filter(({ kind }) => kind === "bar").reverse(), ...raised.filter(({ kind }) => kind !== "bar")];
}

function styleOf(series: Series): uPlot.Series {
  const ink = color(series.color);
  const points = { show: series.kind === "line", size: 4, fill: ink };
  if (series.kind === "bar") return { fill: ink, width: 0, points, paths: uPlot.paths.bars?.({ size: [0.82] }) };
  return { stroke: ink, points, spanGaps: true, ...(series.kind === "limit" ? { dash: [4, 4] } : { width: 2 }) };
}

const Mark = ({ series }: { series: Series }) =>
  series.kind === "limit" ? <i class="swatch limit" /> : <Swatch color={`var(--${series.color})`} />;

const isMidnight = (time: number) => clockTime(time) === "00:00";

export function Chart({ label, times, series, show, steps, height }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const { width } = useSize(holder);
  const currentTheme = useCell(theme);
  const [pointed, setPointed] = useState<{ index: number; x: number; y: number }>();

  useLayoutEffect(() => {
    if (!holder.current || width === 0) return undefined;
    const [since = 0, second = 0] = times;
    const period = second - since;
    const middles = times.slice(0, -1).map((time) => time + period / 2);
    const drawn = stacked(series);
    const axis = {
      stroke: color("soft"),
      font: `11px ${getComputedStyle(document.body).fontFamily}`,
      ticks: { show: false },
    };
    const plot = new uPlot(
      {
        width,
        height,
        padding: [10, 16, 0, 0],
        legend: { show: false },
        cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
        scales: {
          x: { range: [since, since + period * middles.length] },
          y: { range: (_plot, _least, most) => [0, Math.max(most * 1.06, 1)] },
        },
        axes: [
          {
            ...axis,
            size: 28,
            space: 70,
            grid: { show: false },
            values: (_plot, ticks) => ticks.map((time) => (isMidnight(time) ? date(time) : clockTime(time))),
          },
          {
            ...axis,
            size: 54,
            space: 40,
            ...(steps && { incrs: steps }),
            grid: { stroke: color("line"), width: 1 },
            values: (_plot, ticks) => ticks.map(show),
          },
        ],
        series: [{}, ...drawn.map(styleOf)],
        hooks: {
          setCursor: [
            ({ cursor: { idx, left = 0, top = 0 }, over }) => {
              const box = over.getBoundingClientRect();
              setPointed(typeof idx === "number" ? { index: idx, x: box.left + left, y: box.top + top } : undefined);
            },
          ],
        },
      },
      [middles, ...drawn.map(({ values }) => values)],
      holder.current,
    );
    return () => plot.destroy();
  }, [times, series, show, steps, width, height, currentTheme]);

  const [from = 0, to = 0] = pointed ? times.slice(pointed.index) : [];
  return (
    <>
      <div ref={holder} class="chart" role="img" aria-label={label} style={{ height: `${height}px` }} />
      <footer class="key">
        {series.map((one) => (
          <span key={one.name}>
            <Mark series={one} /> {one.name}
          </span>
        ))}
      </footer>
      {pointed && (
        <Tooltip x={pointed.x} y={pointed.y}>
          <strong>
            {date(from)}
            {(to - from < DAY || !isMidnight(from)) && `, from ${clockTime(from)}`}
          </strong>
          {series.map((one) => (
            <span key={one.name} class="entry">
              <Mark series={one} /> {one.name}
              <b>{typeof one.values[pointed.index] === "number" ? show(one.values[pointed.index] ?? 0) : "–"}</b>
            </span>
          ))}
        </Tooltip>
      )}
    </>
  );
}
