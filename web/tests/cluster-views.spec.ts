import { expect } from "@playwright/test";
import { button, region, test } from "./cluster";

const RACKS = `
TopologyPlugin=topology/tree
NodeName=n[1-4] CPUs=4 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES
DefMemPerCPU=100`;
const TOPOLOGY = "SwitchName=left Nodes=n[1-2]\nSwitchName=right Nodes=n[3-4]\nSwitchName=top Switches=left,right\n";

test("an administrator drains and resumes a node on the map, and a user cannot", async ({ page, cluster }) => {
  cluster.up(RACKS, { "topology.conf": TOPOLOGY });
  cluster.run("as alice sbatch -J relax -w n3 --wrap 'sleep 600'");
  await cluster.signIn("root", "/nodes");
  await expect(region(page, "right").getByRole("button")).toHaveText(["n31/4", "n4Idle"]);
  await button(page, "n2: Idle").focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  const panel = page.getByRole("complementary", { name: "Node n3" });
  await expect(panel).toContainText("1 relax");
  await button(panel, "Drain").click();
  await page.keyboard.type("bad <fan>\n");
  await expect(button(page, "n3: Draining")).toBeVisible();
  await expect(panel).toContainText("bad <fan>");
  expect(cluster.run("sinfo -hn n3 -o '%T %E'")).toBe("draining bad <fan>");
  await button(panel, "Resume").click();
  await expect(button(page, "n3: Partly used")).toBeVisible();

  cluster.run("scontrol update NodeName=n1 State=DOWN Reason=dead");
  await button(page, "Down 1").click();
  await expect(region(page, "right")).toHaveCount(0);

  await cluster.signIn("alice", "/nodes?node=n1");
  await expect(page.getByRole("complementary")).toContainText("dead");
  await expect(button(page, "Resume")).toHaveCount(0);
});

test("the plan shows what runs, what starts next and what is reserved", async ({ page, cluster }) => {
  cluster.up();
  await cluster.signIn("alice", "/plan");
  await expect(page.getByText("Nothing runs, and nothing is planned")).toBeVisible();
  cluster.run(`as alice sbatch -J first -n8 -t 240 --wrap 'sleep 600'; as bob sbatch -J second -n8 -t 240 --wrap true
    scontrol create reservation ReservationName=upgrade Start=now+9hours Duration=180 Users=root Flags=maint Nodes=ALL`);
  await expect(region(page, "Next to start")).toContainText("second");
  await expect(region(page, "Reservations")).toContainText("upgrade");
  const timeline = page.getByRole("img", { name: "Running jobs" });
  const width = (await timeline.boundingBox())?.width ?? 0;
  const at = (part: number) => ({ position: { x: part * width, y: 50 } });
  for (const [part, text] of [
    [0.3, "1 first"],
    [0.9, "Reservation upgrade"],
    [0.6, "2 second"],
  ] as const) {
    await timeline.hover(at(part));
    await expect(page.getByRole("tooltip")).toContainText(text);
  }
  await page.getByLabel("Search nodes").fill("n3");
  await expect(page.getByText("No node matches")).toBeVisible();
  await page.getByLabel("Search nodes").fill("n2");
  await timeline.click(at(0.6));
  await expect(region(page, "Why it waits")).toContainText("should start");
});

test("usage, waits and fair share are charted", async ({ page, cluster }) => {
  cluster.up();
  await cluster.signIn("alice", "/usage");
  await expect(page.getByText("No job started in this period")).toBeVisible();
  await expect(page.getByText("There are no accounts")).toBeVisible();
  cluster.run(`sacctmgr -i add account physics Fairshare=3; sacctmgr -i add account biology
    sacctmgr -i add user alice Account=physics; sacctmgr -i add user carol Account=biology
    t=$(($(date +%s) - 36000))
    printf '%s\\n' 'JobIDRaw|User|Account|State|Submit|Start|End|AllocCPUS|NodeList' \\
      "1|alice|physics|COMPLETED|$t|$((t + 600))|$((t + 4200))|2|n1" \\
      "2|carol|biology|COMPLETED|$t|$((t + 1800))|$((t + 9000))|3|n2" >jobs.txt
    sluice import -q --dir ../run jobs.txt`);
  await page.reload();
  await expect(page.getByRole("group", { name: "Used" })).toContainText("8 CPU hours");
  await expect(page.getByRole("group", { name: "Median wait" })).toContainText("10m 90% within 30m");
  await expect(region(page, "CPUs in use")).toContainText("biology physics");
  await page.getByRole("img", { name: "CPUs in use over time" }).hover();
  await expect(page.getByRole("tooltip")).toContainText("biology");
  await button(page, "By user").click();
  await expect(region(page, "CPUs in use")).toContainText("alice carol");
  const shares = region(page, "Fair share").getByRole("listitem");
  await expect(shares).toHaveText([/biology 20% of the shares 75% of/, /physics 60% of the shares 25% of/]);
  await button(shares, "physics").click();
  await expect(shares).toHaveText([/alice.*100% of the shares/]);
});
