// A reply that is kept fresh while a component shows it.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, asApiError, get, sleep } from "./api";
import { connection, lastEvent, type LiveEvent, visible, voidsAll } from "./live";

const TICK_MS = 100;
const RETRY_MS = 3000;
/** A page rests this many times as long as its last request took, so that a big cluster is asked less often. */
const REST_FACTOR = 8;

interface Freshness {
  /** It is asked for again after so long, */
  everyMs: number;
  /** or after an event that passes this test, */
  after?: (event: LiveEvent) => boolean;
  /** but at most this often. */
  restMs?: number;
}

export interface Resource<T> {
  data?: T;
  /** Of the last request. `data` is then that of an earlier one. */
  error?: ApiError;
  refresh: () => void;
}

export function useResource<T>(path: string, freshness: Freshness): Resource<T> {
  const [state, setState] = useState<{ path: string; data?: T; error?: ApiError }>({ path });
  const latest = useRef(freshness);
  latest.current = freshness;
  const due = useRef(0);

  useEffect(() => {
    const stop = new AbortController();
    const stopped = () => stop.signal.aborted;
    let rested = 0;
    const outdate = () => (due.current = Math.min(due.current, rested));
    const unfollow = [
      lastEvent.follow((event) => (voidsAll(event) || latest.current.after?.(event)) && outdate()),
      connection.follow((now) => now === "live" && data === undefined && outdate()),
    ];
    let data: T | undefined;
    const load = async () => {
      const began = performance.now();
      due.current = Infinity;
      rested = began + (latest.current.restMs ?? 300);
      let error: ApiError | undefined;
      try {
        data = await get<T>(path, stop.signal);
      } catch (thrown) {
        error = asApiError(thrown);
      }
      if (stopped()) return;
      setState({ path, data, error });
      const now = performance.now();
      rested = Math.max(rested, now + REST_FACTOR * Math.min(now - began, 5000));
      const passing = error && (error.status === 0 || error.status >= 429);
      const next = now + (passing ? RETRY_MS : latest.current.everyMs);
      if (due.current !== 0) due.current = Math.max(rested, Math.min(due.current, next));
    };
    void (async () => {
      await load();
      while (!stopped()) {
        if (visible.value && performance.now() >= due.current) await load();
        await sleep(TICK_MS, stop.signal);
      }
    })();
    return () => {
      stop.abort();
      for (const end of unfollow) end();
    };
  }, [path]);

  const refresh = useCallback(() => {
    due.current = 0;
  }, []);
  return { ...(state.path === path && state), refresh };
}

export const isNodeEvent = (event: LiveEvent): boolean => event.kind.startsWith("node.");
