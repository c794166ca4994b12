import { useState } from "preact/hooks";
import { signOutCause, token } from "./lib/api";
import { useCell } from "./lib/cell";
import { useTitle } from "./lib/route";

export function SignIn() {
  useTitle("Sign in");
  const cause = useCell(signOutCause);
  const [pasted, setPasted] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    const given = /^(?:SLURM_JWT=)?([\w-]+\.[\w-]+\.[\w-]+)$/.exec(pasted.trim())?.[1];
    if (given) token.set(given);
    else signOutCause.set("That is not a token.");
  };
  return (
    <main class="sign-in">
      <div class="card">
        <img src="icon.svg" alt="" />
        <h1>Sign in to Sluice</h1>
        {cause && (
          <p class="problem" role="alert">
            {cause}
          </p>
        )}
        <p>Run this on the cluster, and open the link that it prints.</p>
        <pre>sluice web</pre>
        <form onSubmit={submit}>
          <label for="token">
            Or paste a token from <code>scontrol token</code>
          </label>
          <input
            id="token"
            type="password"
            autocomplete="off"
            required
            onInput={(event) => setPasted(event.currentTarget.value)}
          />
          <button type="submit" class="button">
            Sign in
          </button>
        </form>
      </div>
    </main>
  );
}
