// Which commits made the same change, and so share a verdict.
import { commits } from "./data.js";

const NONE = [];
let twins;

/** The page's copies of a commit's change, itself among them if there are any. */
export function twinsOf(commit) {
  twins ??= findTwins();
  return twins.get(commit) ?? NONE;
}

function findTwins() {
  const leaders = new Set(commits.map((commit) => commit.notes?.twinOf));
  const changes = groupsBy(({ sha, notes }) => notes?.twinOf ?? (leaders.has(sha) ? sha : null));
  // Where a repository has several alike, it is unknown which one a fork picked.
  const picks = groupsBy(({ pick, takesLabels }) => (takesLabels ? pick : null)).filter(
    (group) => new Set(group.map(({ sources }) => sources[0])).size === group.length,
  );
  const found = new Map();
  for (const group of changes.concat(picks)) {
    for (const commit of group) found.set(commit, (found.get(commit) ?? []).concat(group));
  }
  return found;
}

function groupsBy(keyOf) {
  const groups = new Map();
  for (const commit of commits) {
    const key = keyOf(commit) ?? null;
    if (key === null) continue;
    if (groups.has(key)) groups.get(key).push(commit);
    else groups.set(key, [commit]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}
