// The end of a job's output, as it grows.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type ApiError, asApiError, get, sleep } from "../lib/api";
import { visible } from "../lib/live";
import type { JobDetail, OutputPiece } from "../lib/types";
import { Segments } from "../parts/Controls";
import { Card } from "../parts/Figures";
import { Loading, Notice } from "../parts/Notice";

const MOST_CHARACTERS = 256 * 1024;
const POLL_MS = 1000;
const RETRY_MS = 4000;

interface Tail {
  text?: string;
  /** The file begins before `text`. */
  cut?: boolean;
  ended?: boolean;
  error?: ApiError;
}

/** As a terminal would leave it: without escape sequences, and with only the last state of a progress bar. */
function plain(text: string): string {
  return (
    text
      // eslint-disable-next-line no-control-regex
      .replace(/\x1b\[[0-9;?]{0,32}[A-Za-z]/g, "")
      .split("\n")
      .map((line) => line.split("\r").findLast((part) => part !== "") ?? "")
      .join("\n")
  );
}

function useTail(id: string, errors: boolean): Tail {
  const [tail, setTail] = useState<Tail>({});
  useEffect(() => {
    const stop = new AbortController();
    const stopped = () => stop.signal.aborted;
    let [raw, offset, cut] = ["", 0, false];
    /** Returns how long to wait before the next. */
    const read = async () => {
      try {
        const path = `jobs/${encodeURIComponent(id)}/output?offset=${offset}&errors=${String(errors)}`;
        const piece = await get<OutputPiece>(path, stop.signal);
        if (piece.offset !== offset) [raw, cut] = ["", piece.offset > 0];
        raw += piece.text;
        if (raw.length > MOST_CHARACTERS) [raw, cut] = [raw.slice(-MOST_CHARACTERS), true];
        offset = piece.next_offset;
        setTail({ text: plain(cut ? raw.slice(raw.indexOf("\n") + 1) || raw : raw), cut, ended: piece.ended });
        return piece.ended ? undefined : POLL_MS;
      } catch (thrown) {
        const error = asApiError(thrown);
        if (!stopped()) setTail((old) => ({ ...old, error }));
        return error.status === 0 || error.status >= 429 ? RETRY_MS : undefined;
      }
    };
    void (async () => {
      for (let pause = await read(); pause && !stopped();) {
        await sleep(pause, stop.signal);
        if (visible.value) pause = await read();
      }
    })();
    return () => stop.abort();
  }, [id, errors]);
  return tail;
}

function Stream({ id, errors, path }: { id: string; errors: boolean; path: string }) {
  const { text, cut, ended, error } = useTail(id, errors);
  const pane = useRef<HTMLPreElement>(null);
  const [following, setFollowing] = useState(true);
  useLayoutEffect(() => {
    if (following) pane.current?.scrollTo({ top: pane.current.scrollHeight });
  }, [text, following]);

  if (error?.status === 403) return <Notice icon="lock" title="Only its owner and administrators may read this" />;
  if (error && !text) {
    return (
      <Notice icon="alert" title="Could not read the output">
        <p>{error.message}</p>
      </Notice>
    );
  }
  if (text === undefined) return <Loading />;
  if (text === "") return <Notice title={ended ? "It wrote nothing" : "It has written nothing yet"} />;
  return (
    <>
      <pre
        ref={pane}
        class="output"
        tabIndex={0}
        aria-label={path}
        onScroll={({ currentTarget: box }) => setFollowing(box.scrollHeight - box.scrollTop - box.clientHeight < 8)}
      >
        {text}
      </pre>
      <footer class="soft">
        <span class="mono">{path}</span>
        {cut && <span>Only the end is shown</span>}
        {error && <span role="alert">{error.message}</span>}
        {!following && (
          <button type="button" class="link" onClick={() => setFollowing(true)}>
            Go to the end
          </button>
        )}
        {following && !ended && !error && <span class="connection live">Following</span>}
      </footer>
    </>
  );
}

export function Output({ detail: { job, output_path, error_path } }: { detail: JobDetail }) {
  const [stream, setStream] = useState(output_path ? "stdout" : "stderr");
  const errors = stream === "stderr";
  const both = output_path && error_path && output_path !== error_path;
  return (
    <Card
      title="Output"
      tools={both && <Segments label="Stream" options={["stdout", "stderr"]} value={stream} onChange={setStream} />}
    >
      <Stream key={stream} id={job.display_id} errors={errors} path={errors ? error_path : output_path} />
    </Card>
  );
}
