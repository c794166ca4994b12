// One level of the tree of accounts at a time, since fair share compares siblings.
import { percent } from "../lib/format";
import { useResource } from "../lib/resource";
import { useParameter } from "../lib/route";
import type { Share, ShareList } from "../lib/types";
import { Bar, Card, Swatch } from "../parts/Figures";
import { Loaded, Notice } from "../parts/Notice";

const MOST_ROWS = 40;

const nameOf = ({ user, account, partition }: Share) => (user || account) + (partition && ` (${partition})`);

function Level({ all }: { all: Share[] }) {
  const [account, setAccount] = useParameter("account");
  const accounts = new Map(all.filter((one) => !one.user).map((one) => [one.id, one]));
  const path: Share[] = [];
  const wanted = [...accounts.values()].find((one) => (account ? one.account === account : one.parent === 0));
  for (let one = wanted; one; one = accounts.get(one.parent)) path.unshift(one);
  const members = all
    .filter((one) => (wanted ? one.parent === wanted.id : !accounts.has(one.parent)))
    .filter((one) => !(one.user === "root" && one.usage === 0))
    .sort((a, b) => b.usage - a.usage || b.shares - a.shares);
  if (members.length === 0 && path.length <= 1) {
    return (
      <Notice title="There are no accounts">
        <p>
          Fair share needs accounts and users. Add them with <code>sacctmgr</code>.
        </p>
      </Notice>
    );
  }
  const open = (one: Share) => (
    <button type="button" class="link" onClick={() => setAccount(one.parent === 0 ? "" : one.account)}>
      {one.account}
    </button>
  );
  return (
    <>
      {path.length > 1 && (
        <nav class="path" aria-label="Accounts above">
          {path.map((one) => (
            <span key={one.id}>{one === wanted ? one.account : open(one)}</span>
          ))}
        </nav>
      )}
      <ul class="shares">
        {members.slice(0, MOST_ROWS).map((one) => (
          <li key={one.id}>
            <span>
              {one.user ? nameOf(one) : open(one)}
              {one.user && <small class="soft">factor {one.factor.toFixed(2)}</small>}
            </span>
            <span class="share">
              <Bar part={one.shares} whole={1} /> {percent(one.shares, 1)}
              <span class="unseen"> of the shares</span>
            </span>
            <span class={one.usage > one.shares + 0.01 ? "used over" : "used"}>
              <Bar part={one.usage} whole={1} /> {percent(one.usage, 1)}
              <span class="unseen"> of the usage</span>
            </span>
          </li>
        ))}
      </ul>
      <footer class="key">
        <span>
          <Swatch color="var(--series-rest)" /> Share
        </span>
        <span>
          <Swatch color="var(--busy)" /> Recent usage
        </span>
        <span>
          <Swatch color="var(--drain-fill)" /> Above its share
        </span>
        {members.length > MOST_ROWS && <span>{`The ${MOST_ROWS} that used most, of ${members.length}`}</span>}
      </footer>
    </>
  );
}

export function FairShare() {
  const resource = useResource<ShareList>("shares", { everyMs: 60_000 });
  return (
    <Card title="Fair share">
      <Loaded resource={resource} what="fair share">
        {({ shares }) => <Level all={shares} />}
      </Loaded>
    </Card>
  );
}
