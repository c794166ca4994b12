import { expect } from "@playwright/test";
import { button, jobRows, test } from "./cluster";

test("the queue follows jobs from submission until they are forgotten", async ({ page, cluster }) => {
  cluster.up("MinJobAge=3\nNodeName=n1 CPUs=1\nPartitionName=main Nodes=ALL Default=YES");
  await cluster.signIn("alice");
  await expect(page.getByText("The queue is empty")).toBeVisible();
  cluster.run("as alice sbatch -H -J sweep -a 1-3 --wrap 'sleep 600'");
  await expect(jobRows(page)).toHaveText([/1_\[1-3\].*sweep 3 tasks.*Held/]);
  cluster.run("scontrol release 1");
  await expect(jobRows(page)).toHaveText([/1_1.*Running.*n1/, /1_\[2-3\].*Pending.*Resources/]);
  await expect(button(page, "Pending 2")).toBeVisible();
  cluster.run("scancel 1");
  await expect(jobRows(page).first()).toContainText("Cancelled");
  await expect(page.getByText("The queue is empty")).toBeVisible();
});

test("search, filters and order narrow the queue, and users' text stays text", async ({ page, cluster }) => {
  cluster.up();
  cluster.run(`as alice sbatch -H -J relax -n2 --wrap true; as bob sbatch -H -J '<img src=x onerror=alert(1)>' --wrap true
    as bob sbatch -J $'train\\xff' -n3 --wrap 'sleep 600'; wait_state 3 RUNNING`);
  await cluster.signIn("alice");
  await expect(jobRows(page)).toHaveText([/train\uFFFD/, /relax/, /<img src=x onerror=alert\(1\)>/]);
  const search = page.getByLabel("Search jobs");
  const searches = { RELA: [/relax/], "user:bob -state:held": [/train/], "alert(": [/img/], "user:bo": [] };
  for (const [words, rows] of Object.entries(searches)) {
    await search.fill(words);
    await expect(jobRows(page)).toHaveText(rows);
  }
  await page.getByRole("link", { name: "Show all jobs" }).click();
  await button(page, "Size").click();
  await expect(jobRows(page)).toHaveText([/img/, /relax/, /train/]);
  await button(page, "Pending 2").click();
  await button(page, "Mine").click();
  await page.reload();
  await expect(jobRows(page)).toHaveText([/relax/]);
});

test("a long queue has few rows in the document, and the keyboard reaches all", async ({ page, cluster }) => {
  cluster.up();
  cluster.run("seq 600 | xargs -P8 -I% sbatch -H -J job% --wrap true");
  await cluster.signIn("alice");
  await expect(page.getByRole("grid")).toHaveAttribute("aria-rowcount", "601");
  expect(await jobRows(page).count()).toBeLessThan(50);
  await page.keyboard.press("j");
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowUp");
  const chosen = page.getByRole("row", { selected: true });
  await expect(chosen).toHaveAttribute("aria-rowindex", "600");
  await expect(chosen).toBeInViewport();
  const id = await chosen.getByRole("link").innerText();
  await page.keyboard.press("Enter");
  await expect(page.getByText(`Job ${id}`, { exact: true })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(chosen).toContainText(id);
  await expect(chosen).toBeInViewport();
  await page.keyboard.press("/");
  await page.keyboard.type("77\n");
  await expect(page.getByText("Job 77", { exact: true })).toBeVisible();
});
