import { expect } from "@playwright/test";
import { button, region, test } from "./cluster";

test("the owner learns why a job waits, and holds, releases and cancels it", async ({ page, cluster }) => {
  cluster.up();
  cluster.run("as bob sbatch -n8 -t 60 --wrap 'sleep 600'; as alice sbatch -t 5 --wrap true; wait_state 1 RUNNING");
  await cluster.signIn("alice", "/jobs/2");
  await expect(region(page, "Why it waits")).toContainText("Partition main has 2 nodes.");
  await button(page, "Hold").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Held");
  expect(cluster.run("squeue -hj 2 -o %r")).toBe("JobHeldUser");
  await button(page, "Release").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Pending");

  cluster.run("scontrol hold 2");
  await button(page, "Release").click();
  await expect(page.getByRole("alert")).toContainText("permission denied");

  await button(page, "Cancel job").click();
  await button(page, "Keep it").click();
  expect(cluster.run("squeue -hj 2 -o %T")).toBe("PENDING");
  await button(page, "Cancel job").click();
  await button(page.getByRole("dialog"), "Cancel job").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Cancelled");

  await cluster.go("/jobs/1");
  await expect(region(page, "Output")).toContainText("Only its owner and administrators may read this");
  await expect(button(page, "Cancel job")).toHaveCount(0);
});

test("output grows, stays bounded, and outlasts the queue with steps and efficiency", async ({ page, cluster }) => {
  cluster.up("MinJobAge=2\nNodeName=n1 CPUs=2 RealMemory=1000\nPartitionName=main Nodes=ALL Default=YES");
  cluster.run(`mkfifo -m 666 gate; as alice sbatch -t 10 --mem=500 -e errors --wrap '
    printf "\\033[31m<b>first</b>\\033[0m\\n10%%\\r99%%\\n"; echo oops >&2; srun -J inner cat gate; seq 300000; exit 3'`);
  await cluster.signIn("alice", "/jobs/1");
  const output = region(page, "Output");
  await expect(output.locator("pre")).toHaveText("<b>first</b>\n99%");
  await expect(region(page, "Steps").getByRole("row", { name: "inner" })).toContainText("Running");
  await expect(region(page, "Efficiency")).toContainText("of 500 MiB");

  cluster.run("echo second >gate");
  await expect(output).toContainText("Only the end is shown");
  await expect(output).toContainText("299999\n300000");
  expect((await output.locator("pre").innerText()).length).toBeLessThanOrEqual(256 * 1024);
  await expect(page.getByText("no longer in the queue")).toBeVisible();
  await page.reload();
  await expect(region(page, "Details")).toContainText("Code 3");
  await expect(region(page, "Steps").getByRole("row", { name: "inner" })).toContainText("Completed");
  await button(output, "stderr").click();
  await expect(output.locator("pre")).toHaveText("oops");
});
