// Signing in, and who the user is.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { asApiError, change, signOutCause, token } from "./api";
import { Cell } from "./cell";
import { route } from "./route";
import type { Identity } from "./types";

export const signingIn = new Cell(false);

/** `sluice web` prints URL/#CODE. The page's own places begin with "#/". */
async function redeemCode(): Promise<void> {
  const code = location.hash.slice(1);
  if (code === "" || code.startsWith("/")) return;
  route.replace("/queue");
  signingIn.set(true);
  const earlier = token.value;
  token.set(null);
  try {
    token.set((await change<{ token: string }>("POST", "sluice/v1/sign-in", { code })).token);
  } catch (thrown) {
    const { status, message } = asApiError(thrown);
    signOutCause.set(status === 400 || status === 401 ? "That link has been used already, or has expired." : message);
    token.set(earlier);
  }
  signingIn.set(false);
}

export function startSession(): Promise<void> {
  addEventListener("hashchange", () => void redeemCode());
  return redeemCode();
}

export const IdentityContext = createContext<Identity>({
  user: "",
  admin: false,
  operator: false,
  coordinator: false,
  cluster: "",
  now: 0,
});
export const useIdentity = (): Identity => useContext(IdentityContext);
