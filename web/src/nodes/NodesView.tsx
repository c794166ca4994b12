import { useCallback, useMemo } from "preact/hooks";
import { number } from "../lib/format";
import { useShortcuts } from "../lib/hooks";
import { useParameter, useTitle } from "../lib/route";
import type { Node } from "../lib/types";
import { Search, Segments } from "../parts/Controls";
import { Loaded, Notice } from "../parts/Notice";
import { type Group, NodeMap } from "./NodeMap";
import { NodePanel } from "./NodePanel";
import { STATUS_NAMES, STATUSES, statusOf, useNodes } from "./status";

function grouped(nodes: Node[], byTopology: boolean): Group[] {
  const groups = new Map<string, Node[]>();
  for (const node of nodes) {
    const names = byTopology ? [node.unit || "Outside the topology"] : node.partitions;
    for (const name of names.length > 0 ? names : ["In no partition"]) {
      if (!groups.get(name)?.push(node)) groups.set(name, [node]);
    }
  }
  return [...groups].map(([name, members]) => ({ name, nodes: members }));
}

function Nodes({ nodes, refresh }: { nodes: Node[]; refresh: () => void }) {
  const [search, setSearch] = useParameter("q");
  const [status, setStatus] = useParameter("state");
  const [by, setBy] = useParameter("by", ["Topology", "Partition"]);
  const [chosen, setChosen] = useParameter("node");
  useShortcuts({ Escape: () => setChosen("") });

  const hasTopology = useMemo(() => nodes.some((node) => node.unit), [nodes]);
  const byTopology = hasTopology && by === "Topology";
  const groups = useMemo(() => grouped(nodes, byTopology), [nodes, byTopology]);
  const matches = useCallback(
    (node: Node) => {
      if (status && statusOf(node) !== status) return false;
      if (!search) return true;
      const text = [node.name, node.unit, node.reason, ...node.partitions, ...node.features].join(" ").toLowerCase();
      return search
        .toLowerCase()
        .split(/\s+/)
        .every((word) => text.includes(word));
    },
    [search, status],
  );
  const shown = useMemo(() => groups.filter((group) => group.nodes.some(matches)), [groups, matches]);
  const statuses = useMemo(() => nodes.map(statusOf), [nodes]);
  const node = nodes.find(({ name }) => name === chosen);

  return (
    <>
      <div class="toolbar">
        <Search
          label="Search nodes"
          hint="Search by name, feature or reason"
          value={search}
          onChange={setSearch}
          onEnter={() => setChosen((nodes.find(({ name }) => name === search) ?? nodes.find(matches))?.name ?? "")}
        />
        {hasTopology && <Segments label="Group by" options={["Topology", "Partition"]} value={by} onChange={setBy} />}
      </div>
      <div class="legend" role="group" aria-label="State">
        {STATUSES.map((one) => {
          const total = statuses.filter((other) => other === one).length;
          if (total === 0 && one !== status) return null;
          return (
            <button
              key={one}
              type="button"
              aria-pressed={one === status}
              onClick={() => setStatus(one === status ? "" : one)}
            >
              <i class={`cell ${one}`} /> {STATUS_NAMES[one]} <span class="tally">{number(total)}</span>
            </button>
          );
        })}
      </div>
      <div class="nodes-body">
        {shown.length > 0 ? (
          <NodeMap groups={shown} matches={matches} chosen={chosen} onChoose={setChosen} />
        ) : (
          <Notice icon="search" title="No node matches">
            <a href="#/nodes">Show all nodes</a>
          </Notice>
        )}
        {node && <NodePanel key={node.name} node={node} onClose={() => setChosen("")} onChange={refresh} />}
      </div>
    </>
  );
}

export function NodesView() {
  useTitle("Nodes");
  const resource = useNodes(1000);
  return (
    <div class="page">
      <h1 class="unseen">Nodes</h1>
      <Loaded resource={resource} what="the nodes">
        {({ nodes }) =>
          nodes.length > 0 ? (
            <Nodes nodes={nodes} refresh={resource.refresh} />
          ) : (
            <Notice title="The cluster has no nodes" />
          )
        }
      </Loaded>
    </div>
  );
}
