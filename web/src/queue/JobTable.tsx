// Only the rows on the screen are in the document.
import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useNow } from "../lib/clock";
import { useShortcuts, useSize } from "../lib/hooks";
import { jobLink } from "../lib/route";
import type { Job } from "../lib/types";
import { COLUMNS } from "./columns";
import { theQueue } from "./store";

// Below this width styles/queue.css gives each job two lines.
const NARROW = 640;
const SPARE_ROWS = 6;

// Where the user was, for when they come back from a job's page.
let left = { view: "", top: 0, chosen: 0 };

export const openJob = (job: Job): void => location.assign(jobLink(job.display_id));

interface Props {
  jobs: Job[];
  /** Names the filters and the order. A new view begins at the top. */
  view: string;
  sort: string;
  onSort: (sort: string) => void;
  scroller: RefObject<HTMLDivElement | null>;
  whenEmpty: ComponentChildren;
}

function Head({ sort, onSort }: Pick<Props, "sort" | "onSort">) {
  return (
    <div class="job-row head" role="row" aria-rowindex={1}>
      {COLUMNS.map(({ key, title }) => {
        const direction = sort === key ? "ascending" : sort === `-${key}` ? "descending" : "none";
        const next = { none: key, ascending: `-${key}`, descending: "" }[direction];
        return (
          <div key={key} class={key} role="columnheader" aria-sort={direction}>
            <button type="button" onClick={() => onSort(next)}>
              {title}
            </button>
          </div>
        );
      })}
    </div>
  );
}

export function JobTable({ jobs, view, sort, onSort, scroller, whenEmpty }: Props) {
  const now = useNow();
  const { width, height } = useSize(scroller);
  const narrow = width < NARROW;
  const rowHeight = narrow ? 60 : 40;
  const headHeight = narrow ? 0 : rowHeight;
  const [top, setTop] = useState(0);
  // By id, so that the choice stays with its job as the queue moves.
  const [chosen, setChosen] = useState(0);

  const measured = width > 0;
  useLayoutEffect(() => {
    if (!measured) return;
    if (left.view !== view) left = { view, top: 0, chosen: 0 };
    scroller.current?.scrollTo(0, left.top);
    setTop(left.top);
    setChosen(left.chosen);
  }, [view, scroller, measured]);

  const onScreen = Math.ceil(height / rowHeight);
  const first = Math.max(0, Math.min(Math.floor(top / rowHeight), jobs.length - onScreen) - SPARE_ROWS);
  const shown = jobs.slice(first, first + onScreen + 2 * SPARE_ROWS);
  useLayoutEffect(() => {
    theQueue().shown = shown;
    return () => void shown.splice(0);
  }, [shown]);

  const chosenIndex = () => jobs.findIndex((job) => job.job_id === left.chosen);
  const move = (by: number) => {
    const from = chosenIndex();
    const index = Math.max(0, Math.min(jobs.length - 1, from < 0 && by === 1 ? Math.ceil(top / rowHeight) : from + by));
    const element = scroller.current;
    if (!element) return;
    setChosen((left.chosen = jobs[index]?.job_id ?? 0));
    const highest = index * rowHeight;
    element.scrollTop = Math.min(highest, Math.max(element.scrollTop, highest + rowHeight + headHeight - height));
    setTop(element.scrollTop);
    element.focus();
  };
  useShortcuts({ j: () => move(1), k: () => move(-1) });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== scroller.current) return;
    const page = Math.max(1, onScreen - 2);
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
    const job = event.key === "Enter" ? jobs[chosenIndex()] : undefined;
    if (by) move(by);
    if (job) openJob(job);
    if (by || job) event.preventDefault();
  };

  return (
    <div
      ref={scroller}
      class={`job-table card ${narrow ? "narrow" : ""}`}
      role="grid"
      aria-label="Jobs"
      aria-rowcount={jobs.length + 1}
      aria-activedescendant={chosen ? `job-${chosen}` : undefined}
      tabIndex={0}
      style={{ "--row": `${rowHeight}px` }}
      onScroll={(event) => setTop((left.top = event.currentTarget.scrollTop))}
      onKeyDown={onKeyDown}
      onFocus={(event) => !left.chosen && event.currentTarget.matches(":focus-visible") && move(1)}
    >
      <Head sort={sort} onSort={onSort} />
      <div role="rowgroup" style={{ height: `${jobs.length * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
        {shown.map((job, at) => (
          <div
            key={job.job_id}
            id={`job-${job.job_id}`}
            class="job-row"
            role="row"
            aria-rowindex={first + at + 2}
            aria-selected={job.job_id === chosen}
            onClick={(event) => {
              left.chosen = job.job_id;
              if (!(event.target instanceof HTMLAnchorElement) && !getSelection()?.toString()) openJob(job);
            }}
          >
            {COLUMNS.map(({ key, cell }) => (
              <div key={key} class={key} role="gridcell">
                {cell(job, now)}
              </div>
            ))}
          </div>
        ))}
      </div>
      {jobs.length === 0 && whenEmpty}
    </div>
  );
}
