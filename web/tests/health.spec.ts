import { expect } from "@playwright/test";
import { region, test } from "./cluster";

test("a failed check shows among the checks, and with its hold in the node's history", async ({ page, cluster }) => {
  cluster.up(undefined, { "health.conf": 'CheckName=disk-full Nodes=n2 Arguments="0 0 /"\n' });
  await cluster.signIn("alice", "/health");
  await expect(region(page, "Checks").getByRole("row").last()).toContainText(/disk-full\s*Failing/);
  await expect(region(page, "Nodes")).toContainText("it returns once its checks pass");
  await region(page, "Nodes").getByRole("link", { name: "n2" }).click();
  await expect(region(page, "Holds")).toContainText("check:disk-full · cause disk");
  await expect(region(page, "History")).toContainText("held by check:disk-full");
});
