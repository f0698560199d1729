// The lists that a reader can choose among: a few by purpose, and one for each Type.
import { columnOf, commits, types } from "./data.js";
import { hasLabel } from "./rule.js";
import { decisionOf } from "./verdicts.js";

const CONTEXT_COLUMN = columnOf.get("insufficient_context");

export function isFlagged(commit) {
  return commit.type.decidedBy === "security_fix" || decisionOf(commit) === "confirm";
}

export const mainViews = [
  { id: "security", title: "Likely security fixes", icon: "shield", holds: isFlagged },
  { id: "all", title: "All commits", icon: "list", holds: () => true },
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
    id: "unfinished",
    title: "Not complete",
    icon: "alert",
    holds: (commit) => commit.status !== "complete",
  },
];

export const typeViews = [...types.values()].map((type) => ({
  id: type.name.toLowerCase().replaceAll(" ", "-"),
  title: type.name,
  type,
  holds: (commit) => commit.type === type,
}));

export const views = new Map([...mainViews, ...typeViews].map((view) => [view.id, view]));

/** Commits by view id, whatever the filters; and how far triage of the flagged ones has come. */
export function tally() {
  const byType = new Map();
  const triage = { confirm: 0, reject: 0, none: 0 };
  for (const commit of commits) {
    byType.set(commit.type, (byType.get(commit.type) ?? 0) + 1);
    if (isFlagged(commit)) triage[decisionOf(commit)]++;
  }
  const sizes = { security: triage.confirm + triage.none, all: commits.length };
  for (const { id, holds } of mainViews) sizes[id] ??= commits.filter(holds).length;
  for (const { id, type } of typeViews) sizes[id] = byType.get(type) ?? 0;
  return { sizes, triage };
}
