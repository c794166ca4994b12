import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { asApiError } from "../lib/api";

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onCancel={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

interface Action {
  busy: boolean;
  /** Why the last one failed, for the page to show. */
  problem: ComponentChildren;
  run: (work: () => Promise<unknown>) => void;
}

export function useAction(onDone: () => void): Action {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  return {
    busy,
    problem: problem && (
      <p class="problem" role="alert">
        {problem}
      </p>
    ),
    run(work) {
      if (busy) return;
      setBusy(true);
      setProblem("");
      void work()
        .then(onDone, (error: unknown) => setProblem(asApiError(error).message))
        .finally(() => setBusy(false));
    },
  };
}

interface ConfirmProps {
  title: string;
  verb: string;
  refusal: string;
  work: (form: FormData) => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

export function Confirm({ title, verb, refusal, work, onClose, children }: ConfirmProps) {
  const action = useAction(onClose);
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          action.run(() => work(form));
        }}
      >
        {children}
        {action.problem}
        <footer>
          <button type="button" class="button" onClick={onClose}>
            {refusal}
          </button>
          <button type="submit" class="button danger filled" aria-busy={action.busy}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
