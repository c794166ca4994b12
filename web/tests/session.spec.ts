import { expect } from "@playwright/test";
import { button, jobRows, test } from "./cluster";

test("a link signs in once, and leaves the address bar", async ({ page, cluster }) => {
  cluster.up();
  const link = cluster.run("as alice sluice web");
  await page.goto(link.split("#")[0] ?? "");
  await expect(page.getByRole("heading", { name: "Sign in to Sluice" })).toBeVisible();
  await page.goto(link);
  await expect(page.getByText("The queue is empty")).toBeVisible();
  await expect(page).toHaveURL(/\/#\/queue$/);
  await page.reload();
  await expect(page.getByRole("banner")).toContainText("alice");

  await button(page, "Sign out").click();
  await page.goto(link);
  await expect(page.getByRole("alert")).toHaveText("That link has been used already, or has expired.");
});

test("a pasted token signs in until it expires", async ({ page, cluster }) => {
  cluster.up();
  await page.goto(cluster.run("sluice web --address"));
  await page.getByLabel("Or paste a token").fill("no token");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toHaveText("That is not a token.");
  await page.getByLabel("Or paste a token").fill(cluster.run("as bob scontrol token lifespan=4"));
  await button(page, "Sign in").click();
  await expect(page.getByRole("banner")).toContainText("bob");
  await expect(page.getByRole("alert")).toHaveText("Your sign-in is no longer valid.");
});

test("the page says when the controller is away, and catches up", async ({ page, cluster }) => {
  cluster.up();
  cluster.run("sbatch -H -J before --wrap true");
  await cluster.signIn("alice");
  await expect(jobRows(page)).toHaveText([/before/]);
  cluster.run("cluster kill controller");
  await expect(page.getByRole("alert")).toContainText("The controller does not answer");
  await expect(jobRows(page)).toHaveText([/before/]);
  cluster.run("cluster start controller; sbatch -H -J after --wrap true");
  await expect(jobRows(page)).toHaveText([/before/, /after/]);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the theme follows the system until the user chooses", async ({ page, cluster }) => {
  cluster.up();
  await page.emulateMedia({ colorScheme: "dark" });
  await cluster.signIn("alice");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await page.keyboard.press("t");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "light");
});

test("every view fits a phone", async ({ page, cluster }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  cluster.up();
  cluster.run(`as alice sbatch -t 60 -J ${"long".repeat(40)} --wrap 'seq -s x 500; sleep 600'; wait_state 1 RUNNING`);
  await cluster.signIn("alice");
  const views = {
    "/queue": "Running",
    "/jobs/1": "499x500",
    "/nodes?node=n1": "1 job",
    "/plan": "Planned",
    "/usage": "Median wait",
  };
  for (const [place, text] of Object.entries(views)) {
    await cluster.go(place);
    await expect(page.getByRole("main")).toContainText(text);
    const overflow = await page
      .locator("html, main")
      .evaluateAll((all) => all.map((one) => one.scrollWidth - one.clientWidth));
    expect(overflow, place).toEqual([0, 0]);
    await expect(page.getByRole("link", { name: "Usage" })).toBeInViewport();
  }
});

test("what PrivateData hides is absent, or said to be", async ({ page, cluster }) => {
  cluster.up("PrivateData=jobs,nodes\nNodeName=n1 CPUs=1\nPartitionName=main Nodes=ALL Default=YES");
  cluster.run("as alice sbatch -H -J own --wrap true; as bob sbatch -H -J secret --wrap true");
  await cluster.signIn("alice");
  cluster.run("as bob sbatch -H -J secret --wrap true; as alice sbatch -H -J later --wrap true");
  await expect(jobRows(page)).toHaveText([/own/, /later/]);
  await cluster.go("/jobs/2");
  await expect(page.getByText("There is no job 2")).toBeVisible();
  await cluster.go("/nodes");
  await expect(page.getByText("You may not see the nodes")).toBeVisible();
});
