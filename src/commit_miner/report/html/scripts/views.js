// The lists that a reader can choose among: a few by purpose, and one for each Type.
import { columnOf, types } from "./data.js";
import { ORDERS, foldTwins, isFlagged } from "./order.js";
import { hasLabel } from "./rule.js";
import { decisionOf } from "./verdicts.js";

const CONTEXT_COLUMN = columnOf.get("insufficient_context");

export const mainViews = [
  { id: "security", title: "Likely security fixes", icon: "shield", holds: isFlagged },
  { id: "all", title: "All commits", icon: "list", holds: () => true, keepsCopies: true },
  {
    id: "context",
    title: "Needs context",
    icon: "help",
    holds: (commit) => hasLabel(commit, CONTEXT_COLUMN),
  },
  {
    id: "reverted",
    title: "Reverted",
    icon: "revert",
    holds: (commit) => Boolean(commit.notes?.revertedBy),
  },
  {
    id: "unconfirmed",
    title: "First score only",
    icon: "help",
    holds: (commit) => Boolean(commit.notes?.isUnconfirmed),
    keepsCopies: true,
  },
  {
    id: "unfinished",
    title: "Not complete",
    icon: "alert",
    holds: (commit) => commit.status !== "complete",
    keepsCopies: true,
  },
];

export const typeViews = [...types.values()].map((type) => ({
  id: type.name.toLowerCase().replaceAll(" ", "-"),
  title: type.name,
  type,
  holds: (commit) => commit.type === type,
}));

export const views = new Map([...mainViews, ...typeViews].map((view) => [view.id, view]));

/** These commits by view id, and how far triage has come. All copies of a fix count as one. */
export function tally(list) {
  const byType = new Map();
  for (const commit of list) byType.set(commit.type, (byType.get(commit.type) ?? 0) + 1);
  const triage = { confirm: 0, reject: 0, none: 0 };
  for (const commit of foldTwins(ORDERS[""](list.filter(isFlagged))).keys()) {
    triage[decisionOf(commit)]++;
  }
  const sizes = { security: triage.confirm + triage.none, all: list.length };
  for (const { id, holds } of mainViews) sizes[id] ??= list.filter(holds).length;
  for (const { id, type } of typeViews) sizes[id] = byType.get(type) ?? 0;
  return { sizes, triage };
}
