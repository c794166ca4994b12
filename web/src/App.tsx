import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { HealthView } from "./health/HealthView";
import { JobView } from "./job/JobView";
import { signOut, token } from "./lib/api";
import { useCell } from "./lib/cell";
import { setClock } from "./lib/clock";
import { useShortcuts } from "./lib/hooks";
import { connection, startLive } from "./lib/live";
import { useResource } from "./lib/resource";
import { route, usePath } from "./lib/route";
import { IdentityContext, signingIn } from "./lib/session";
import { theme, toggleTheme } from "./lib/theme";
import type { Identity } from "./lib/types";
import { NodesView } from "./nodes/NodesView";
import { Icon, IconButton } from "./parts/Icon";
import { Failure, Loading, Notice } from "./parts/Notice";
import { PlanView } from "./plan/PlanView";
import { QueueView } from "./queue/QueueView";
import { forgetQueue } from "./queue/store";
import { Shortcuts } from "./Shortcuts";
import { SignIn } from "./SignIn";
import { UsageView } from "./usage/UsageView";

const VIEWS = [
  { name: "queue", label: "Queue", View: QueueView },
  { name: "nodes", label: "Nodes", View: NodesView },
  { name: "plan", label: "Plan", View: PlanView },
  { name: "usage", label: "Usage", View: UsageView },
  { name: "health", label: "Health", View: HealthView },
] as const;

const CONNECTION_WORDS = { connecting: "Connecting", live: "Live", lost: "Disconnected" };

function View({ section, rest }: { section: string; rest: string }) {
  if (section === "jobs") {
    const reference = new URLSearchParams(`job=${rest}`).get("job") ?? "";
    return <JobView key={reference} reference={reference.replace(" ", "+")} />;
  }
  const view = VIEWS.find(({ name }) => name === section);
  if (view) return <view.View />;
  return (
    <Notice title="There is no such page">
      <a href="#/queue">Go to the queue</a>
    </Notice>
  );
}

function Shell() {
  useLayoutEffect(() => {
    const stop = startLive();
    return () => {
      stop();
      forgetQueue();
    };
  }, []);
  const { data: identity, error, refresh } = useResource<Identity>("session", { everyMs: 300_000 });
  useEffect(() => identity && setClock(identity.now), [identity]);
  const state = useCell(connection);
  const dark = useCell(theme) === "dark";
  const [helping, setHelping] = useState(false);
  const [, first, rest = ""] = usePath().split("/");
  const section = first || "queue";
  useShortcuts({
    ...Object.fromEntries(VIEWS.map(({ name }, index) => [index + 1, () => route.go(`/${name}`)])),
    t: toggleTheme,
    "?": () => setHelping(true),
  });
  return (
    <>
      <header class="top">
        <a class="brand" href="#/queue">
          <img src="icon.svg" alt="" />
          <strong>Sluice</strong>
          <span>{identity?.cluster}</span>
        </a>
        <nav aria-label="Views">
          {VIEWS.map(({ name, label }) => (
            <a key={name} href={`#/${name}`} aria-current={name === section.replace("jobs", "queue") && "page"}>
              <Icon name={name} />
              {label}
            </a>
          ))}
        </nav>
        <span class={`connection ${state}`}>{CONNECTION_WORDS[state]}</span>
        <span class="wide-only">
          <IconButton icon="keys" label="Keyboard shortcuts" onClick={() => setHelping(true)} />
        </span>
        <IconButton icon={dark ? "sun" : "moon"} label={dark ? "Light theme" : "Dark theme"} onClick={toggleTheme} />
        <span class="who">{identity?.user}</span>
        <IconButton icon="leave" label="Sign out" onClick={() => signOut()} />
      </header>
      {state === "lost" && identity && (
        <p class="banner" role="alert">
          The controller does not answer, so this may be out of date. Trying again…
        </p>
      )}
      <main key={section}>
        {identity ? (
          <IdentityContext.Provider value={identity}>
            <View section={section} rest={rest} />
          </IdentityContext.Provider>
        ) : error ? (
          <Failure error={error} what="the cluster" retry={refresh} />
        ) : (
          <Loading />
        )}
      </main>
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
    </>
  );
}

export function App() {
  const current = useCell(token);
  if (useCell(signingIn)) return <Loading />;
  return current ? <Shell key={current} /> : <SignIn />;
}
