// Each test has a real cluster of its own, and fails if the page logs a fault or asks another host for anything.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

const ROOT = `${import.meta.dirname}/../../`;
const LAUNCHER = `${ROOT}tools/test-cluster`;

const SMALL = `
NodeName=n[1-2] CPUs=4 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES
DefMemPerCPU=100`;

export class Cluster {
  readonly folder = mkdtempSync("/tmp/web");

  constructor(private readonly page: Page) {
    chmodSync(this.folder, 0o755);
  }

  private shell(script: string, input = ""): string {
    const env = { PATH: process.env.PATH, SLUICE_BIN: process.env.SLUICE_BIN, LAUNCHER, CLUSTER_DIR: this.folder };
    const command = `. "$0"; set -e; ${script}`;
    return execFileSync("bash", ["--norc", "-c", command, `${ROOT}tests/harness/lib.sh`], { env, input })
      .toString()
      .trim();
  }

  up(configuration = SMALL, files: Record<string, string> = {}): void {
    for (const [name, text] of Object.entries(files)) writeFileSync(`${this.folder}/${name}`, text);
    this.shell("cluster_up", configuration);
  }

  /** With the scenarios' helpers: `as USER`, `eventually`, `wait_state`, `cluster kill`. */
  run(script: string): string {
    return this.shell(`. "$CLUSTER_DIR/env"; cd "$CLUSTER_DIR/area"; ${script}`);
  }

  async signIn(user: string, place = ""): Promise<void> {
    await this.page.goto(this.run(`as ${user} sluice web`));
    await expect(this.page.getByRole("banner").first()).toContainText(user);
    if (place) await this.go(place);
  }

  async go(place: string): Promise<void> {
    await this.page.evaluate((hash) => (location.hash = hash), place);
  }

  down(): void {
    execFileSync(LAUNCHER, ["down", this.folder]);
    rmSync(this.folder, { recursive: true });
  }
}

export const test = base.extend<{ cluster: Cluster }>({
  cluster: async ({ page }, provide) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load")) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).hostname !== "127.0.0.1") faults.push(request.url());
    });
    const cluster = new Cluster(page);
    await provide(cluster);
    cluster.down();
    expect(faults).toEqual([]);
  },
});

export const jobRows = (page: Page): Locator => page.getByRole("rowgroup").getByRole("row");
export const region = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole("button", { name, exact: true });
