// Requests to the controller. Paths are relative, so that the page also works behind a proxy's prefix.
import { Cell } from "./cell";

const TOKEN_KEY = "sluice.token";

export const token = new Cell(localStorage.getItem(TOKEN_KEY));
token.follow((value) => (value ? localStorage.setItem(TOKEN_KEY, value) : localStorage.removeItem(TOKEN_KEY)));
addEventListener("storage", () => token.set(localStorage.getItem(TOKEN_KEY)));

/** Why the user was signed out, unless by their own wish. */
export const signOutCause = new Cell("");

export function signOut(cause = ""): void {
  signOutCause.set(cause);
  token.set(null);
}

export class ApiError extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const asApiError = (error: unknown): ApiError =>
  error instanceof ApiError ? error : new ApiError("The controller does not answer.", 0);

interface Errors {
  errors?: { description?: string; error?: string }[];
}

function firstError({ errors = [] }: Errors): string | undefined {
  return errors[0] && (errors[0].description || errors[0].error);
}

async function send(path: string, init: RequestInit, headers: Record<string, string> = {}): Promise<Response> {
  const sent = token.value;
  const response = await fetch(path, {
    ...init,
    cache: "no-store",
    headers: { ...headers, ...(sent && { Authorization: `Bearer ${sent}` }) },
  });
  if (response.ok) return response;
  const message = firstError((await response.json().catch(() => ({}))) as Errors);
  if (response.status === 401 && sent && sent === token.value) signOut("Your sign-in is no longer valid.");
  throw new ApiError(message ?? `The controller answered ${response.status}.`, response.status);
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await (await send(`sluice/v1/${path}`, { signal })).json()) as T;
}

export async function change<T>(method: "POST" | "DELETE", path: string, body?: object): Promise<T> {
  const response = await (body
    ? send(path, { method, body: JSON.stringify(body) }, { "Content-Type": "application/json" })
    : send(path, { method }));
  const reply = (await response.json()) as T & Errors;
  const message = firstError(reply);
  if (message) throw new ApiError(message, response.status);
  return reply;
}

/** The lines of a streamed reply, in the batches in which they arrive. */
export async function* lines(path: string, signal: AbortSignal): AsyncGenerator<string[]> {
  const { body } = await send(`sluice/v1/${path}`, { signal });
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ;) {
    const { value } = await reader.read();
    if (value === undefined) return;
    const whole = (rest + value).split("\n");
    rest = whole.pop() ?? "";
    yield whole;
  }
}

/** Ends early if `signal` aborts. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", wake);
  });
}
