// The controller's event stream. A hidden tab lets go of it, and later resumes where it was.
import { lines, sleep } from "./api";
import { Cell } from "./cell";

export interface LiveEvent {
  id: string;
  kind: string;
  job_id?: number;
  array_job_id?: number;
  het_job_id?: number;
}

// The controller sends a heartbeat every 15 seconds.
const SILENCE_MS = 40_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

export const connection = new Cell<"connecting" | "live" | "lost">("connecting");
export const lastEvent = new Cell<LiveEvent>({ id: "", kind: "" });

export const visible = new Cell(!document.hidden);
document.addEventListener("visibilitychange", () => visible.set(!document.hidden));

/** Whether all that was listed before the event may be out of date. */
export const voidsAll = (event: LiveEvent): boolean => event.kind === "reset" || event.kind === "cluster.changed";

async function readEvents(stop: AbortSignal): Promise<void> {
  const reading = new AbortController();
  const end = () => reading.abort();
  stop.addEventListener("abort", end);
  const unfollow = visible.follow(end);
  let watchdog = setTimeout(end, SILENCE_MS);
  try {
    const after = lastEvent.value.id;
    for await (const batch of lines(after ? `events?after=${encodeURIComponent(after)}` : "events", reading.signal)) {
      clearTimeout(watchdog);
      watchdog = setTimeout(end, SILENCE_MS);
      connection.set("live");
      for (const line of batch) if (line.startsWith("data:")) lastEvent.set(JSON.parse(line.slice(5)) as LiveEvent);
    }
  } finally {
    clearTimeout(watchdog);
    unfollow();
    stop.removeEventListener("abort", end);
    end();
  }
}

async function keepReading(stop: AbortSignal): Promise<void> {
  const wanted = () => visible.value && !stop.aborted;
  for (let pause = FIRST_PAUSE_MS; !stop.aborted;) {
    if (wanted()) {
      await readEvents(stop).catch(() => undefined);
      pause = connection.value === "lost" ? Math.min(2 * pause, LONGEST_PAUSE_MS) : FIRST_PAUSE_MS;
      connection.set(wanted() ? "lost" : "connecting");
    }
    await sleep(pause, stop);
  }
}

/** Returns the function that ends it. */
export function startLive(): () => void {
  const stop = new AbortController();
  void keepReading(stop.signal);
  return () => {
    stop.abort();
    connection.set("connecting");
    lastEvent.set({ id: "", kind: "" });
  };
}
