// node measure.js LINK JOBS: the browser's half of bench/dashboard. It prints milliseconds, as JSON.
import { chromium } from "@playwright/test";
import { launchOptions } from "./chromium.js";

const LOADS = 5;
const [link = "", jobs = ""] = process.argv.slice(2);

/** @param {number[]} values @param {number} part */
const quantile = (values, part) => values.sort((a, b) => a - b)[Math.ceil(part * values.length) - 1];

/** In the page: marks the time, from the start of its navigation, at which each stage has been painted. */
function markStages() {
  const stages = new Map([
    ["first", "[role=rowgroup] [role=row]"],
    ["whole", ".queue-view[aria-busy=false]"],
  ]);
  new MutationObserver(() => {
    for (const [name, selector] of stages) {
      if (!document.querySelector(selector)) continue;
      stages.delete(name);
      requestAnimationFrame(() => setTimeout(() => performance.mark(name)));
    }
  }).observe(document, { subtree: true, childList: true, attributes: true });
}

/** In the page: the time from each action to the frame that shows it. */
async function interact() {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  /** @param {number} count @param {(index: number) => void} act */
  const time = async (count, act) => {
    const times = [];
    for (let index = 0; index < count; index++) {
      const began = performance.now();
      act(index);
      await painted();
      times.push(performance.now() - began);
    }
    return times;
  };
  const grid = document.querySelector("[role=grid]");
  const search = document.querySelector("input");
  const heading = document.querySelector(".head .name button");
  if (!grid || !search || !(heading instanceof HTMLElement)) throw new Error("the queue is not shown");
  const scroll = await time(200, (index) => grid.scrollTo(0, grid.scrollHeight / 2 + 120 * index));
  const keys = await time(21, (index) => {
    search.value = "kind42".slice(0, (index + 1) % 7);
    search.dispatchEvent(new Event("input"));
  });
  return { scroll, keys, sorts: await time(9, () => heading.click()) };
}

const browser = await chromium.launch(launchOptions);
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.addInitScript(markStages);
  /** @param {string} name */
  const timeOf = async (name) => {
    const mark = await page.waitForFunction((wanted) => performance.getEntriesByName(wanted)[0]?.startTime, name);
    return Number(await mark.jsonValue());
  };
  const first = [];
  const whole = [];
  for (let load = 0; load < LOADS; load++) {
    await (load === 0 ? page.goto(link) : page.reload());
    first.push(await timeOf("first"));
    whole.push(await timeOf("whole"));
    const rows = Number(await page.getByRole("grid").getAttribute("aria-rowcount")) - 1;
    if (rows < Number(jobs)) throw new Error(`the page has only ${rows} of ${jobs} jobs`);
  }
  const { scroll, keys, sorts } = await page.evaluate(interact);
  const figures = {
    "first rows painted": quantile(first, 0.5),
    "first rows painted, the slowest load": quantile(first, 1),
    "all jobs loaded": quantile(whole, 0.5),
    "a frame while scrolling, 95th percentile": quantile(scroll, 0.95),
    "a key of a search": quantile(keys, 0.5),
    "a sort": quantile(sorts, 0.5),
  };
  console.log(JSON.stringify(figures));
} finally {
  await browser.close();
}
