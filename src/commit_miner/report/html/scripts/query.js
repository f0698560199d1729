// From the reader's choices to the commits that are listed.
import { columnOf, commits, sources } from "./data.js";
import { ORDERS, foldTwins } from "./order.js";
import { hasLabel } from "./rule.js";
import { namedCommits, searchTests } from "./search.js";
import { state } from "./state.js";
import { decisionOf, verdictColumn } from "./verdicts.js";
import { views } from "./views.js";

export const DAY = 86_400;
export const PAGE_SIZE = 30;

/**
 * `matching` passes the filters, and `listed` is what the view shows of it. `copies` has the twins
 * that each row stands for, and `rejected` and `elsewhere` count the other matches that it lacks.
 * Each chart is drawn without its own filter, from `anyDate` or `anyCategory`.
 */
export const results = {};

export function runQuery() {
  const { holds, keepsCopies } = views.get(state.view);
  const hidesRejected = state.view === "security" && !state.verdict;
  const column = columnOf.get(state.category);
  const isInPeriod = periodTest();
  const found = { matching: [], anyDate: [], anyCategory: [], rejected: 0, elsewhere: 0 };
  // Whoever asks for a commit by its sha gets it, whatever the view and the filters.
  const named = new Set(namedCommits(state.q));
  const listed = [];
  for (const commit of candidates().filter((commit) => !named.has(commit))) {
    const hasCategory = column === undefined || isInCategory(commit, column);
    const hasDate = isInPeriod(commit);
    if (hasCategory && hasDate) found.matching.push(commit);
    if (!holds(commit)) found.elsewhere += hasCategory && hasDate;
    else if (hidesRejected && decisionOf(commit) === "reject") {
      found.rejected += hasCategory && hasDate;
    } else {
      if (hasCategory) found.anyDate.push(commit);
      if (hasDate) found.anyCategory.push(commit);
      if (hasCategory && hasDate) listed.push(commit);
    }
  }
  const sorted = ORDERS[state.sort](listed);
  const isFolded = state.sort === "" && !keepsCopies;
  found.copies = isFolded ? foldTwins(sorted) : new Map();
  found.listed = [...named].concat(isFolded ? [...found.copies.keys()] : sorted);
  for (const list of [found.matching, found.anyDate, found.anyCategory]) list.push(...named);
  Object.assign(results, found, { isBySha: named.size > 0 });
}

/** By the model's label, or by the CWE that a person gave it. */
export function isInCategory(commit, column) {
  return hasLabel(commit, column) || verdictColumn(commit) === column;
}

function candidates() {
  const source = sources.findIndex(({ name }) => name === state.repo);
  const isAnnounced = state.advisory === "known";
  const tests = [
    state.repo && ((commit) => commit.sources.includes(source)),
    state.verdict && ((commit) => decisionOf(commit) === state.verdict),
    state.advisory && ((commit) => Boolean(commit.notes?.advisories) === isAnnounced),
    ...searchTests(state.q),
  ];
  return tests.filter(Boolean).reduce((passed, test) => passed.filter(test), commits);
}

function periodTest() {
  if (!state.since && !state.until) return () => true;
  const start = state.since ? Date.parse(state.since) / 1000 : -Infinity;
  const end = state.until ? Date.parse(state.until) / 1000 + DAY : Infinity;
  return ({ time }) => time !== null && start <= time && time < end;
}
