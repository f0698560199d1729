// The orders of a list. Security fixes are ranked and folded as `review/ranking.py` does it.
import { decidingScore } from "./rule.js";
import { decisionOf } from "./verdicts.js";

export const TONES = ["security", "review", "bug", "other", "unfinished"];
const VERDICT_ORDER = { confirm: 0, none: 1, reject: 2 };

/** From a list in history order to the same list sorted. */
export const ORDERS = {
  "": likeliestFirst,
  newest: (list) => sortedBy(list, (commit) => -commit.time),
  oldest: (list) => ORDERS.newest(list).reverse(),
  history: (list) => list,
  smallest: (list) => sortedBy(list, (commit) => commit.lines),
  largest: (list) => sortedBy(list, (commit) => -commit.lines),
};

export function isFlagged(commit) {
  return commit.type.decidedBy === "security_fix" || decisionOf(commit) === "confirm";
}

/** The first copy of each change in a list, each with its other copies. */
export function foldTwins(list) {
  const [copies, firsts] = [new Map(), new Map()];
  for (const commit of list) {
    const { twinOf = commit.sha, revertedBy, relandedBy } = commit.notes ?? {};
    // Copies that were reverted or judged differently are different news.
    const fate = `${decisionOf(commit)} ${Boolean(revertedBy && !relandedBy)}`;
    const [sameChange, picked] = [`twin ${twinOf} ${fate}`, `pick ${commit.pick} ${fate}`];
    const inFork = firsts.get(picked)?.sources[0] !== commit.sources[0] && firsts.get(picked);
    const first = firsts.get(sameChange) ?? inFork;
    if (first) copies.get(first).push(commit);
    else {
      firsts.set(sameChange, commit).set(picked, commit);
      copies.set(commit, []);
    }
  }
  return copies;
}

/** Security fixes, then the other commits by Type and score, then the rejected fixes. */
function likeliestFirst(list) {
  const group = (commit) => VERDICT_ORDER[decisionOf(commit)];
  const fixes = list.filter(isFlagged).sort((a, b) => group(a) - group(b) || b.risk - a.risk);
  const standing = fixes.filter((commit) => decisionOf(commit) !== "reject");
  const others = sortedBy(
    list.filter((commit) => !isFlagged(commit)),
    (commit) => TONES.indexOf(commit.type.tone) - (decidingScore(commit) ?? 0) / 2,
  );
  return standing.concat(others, fixes.slice(standing.length));
}

/** Stable. Key and index are packed into one number, since a comparator is many times slower. */
function sortedBy(list, keyOf) {
  const keys = new Float64Array(list.length);
  let [least, most] = [Infinity, -Infinity];
  list.forEach((commit, index) => {
    keys[index] = keyOf(commit);
    least = Math.min(least, keys[index]);
    most = Math.max(most, keys[index]);
  });
  const scale = 2 ** 52 / list.length / (most - least || 1);
  const packed = keys.map((key, index) => Math.round((key - least) * scale) * list.length + index);
  packed.sort();
  return list.map((_, place) => list[packed[place] % list.length]);
}
