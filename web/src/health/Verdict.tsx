import { sentenceCase } from "../lib/format";
import type { Check, Outcome } from "../lib/types";

const TONES: Partial<Record<Outcome | Check["condition"], string>> = {
  ok: "good",
  passed: "good",
  failing: "bad",
  failed: "bad",
  broken: "bad",
  erring: "held",
  error: "held",
  pending: "active",
};

export const Verdict = ({ of }: { of: Outcome | Check["condition"] }) => (
  <span class={`badge ${TONES[of] ?? "quiet"}`}>{sentenceCase(of.toUpperCase())}</span>
);
