// From the reader's choices to the commits that are listed.
import { columnOf, commits, sources } from "./data.js";
import { decidingScore, hasLabel } from "./rule.js";
import { state } from "./state.js";
import { decisionOf, verdictOf } from "./verdicts.js";
import { isFlagged, views } from "./views.js";

export const DAY = 86_400;
export const PAGE_SIZE = 30;
export const TONES = ["security", "review", "bug", "other", "unfinished"];

/** From a list in history order to the same list sorted. */
export const ORDERS = {
  "": (list) => sortedBy(list, (commit) => standing(commit) - rankingScore(commit) / 2),
  newest: (list) => sortedBy(list, (commit) => -commit.time),
  oldest: (list) => ORDERS.newest(list).reverse(),
  history: (list) => list,
  smallest: (list) => sortedBy(list, (commit) => commit.lines),
  largest: (list) => sortedBy(list, (commit) => -commit.lines),
};

/**
 * `listed` passes everything. Each chart is drawn without its own filter, from `anyDate` or
 * `anyCategory`. `rejected` and `elsewhere` count matches that the view keeps out.
 */
export const results = { listed: [], anyDate: [], anyCategory: [], rejected: 0, elsewhere: 0 };

export function runQuery() {
  const { holds } = views.get(state.view);
  const hidesRejected = state.view === "security" && !state.verdict;
  const column = columnOf.get(state.category);
  const isInPeriod = periodTest();
  const found = { listed: [], anyDate: [], anyCategory: [], rejected: 0, elsewhere: 0 };
  for (const commit of candidates()) {
    const hasCategory = column === undefined || hasLabel(commit, column);
    const hasDate = isInPeriod(commit);
    if (!holds(commit)) found.elsewhere += hasCategory && hasDate;
    else if (hidesRejected && decisionOf(commit) === "reject") {
      found.rejected += hasCategory && hasDate;
    } else {
      if (hasCategory) found.anyDate.push(commit);
      if (hasDate) found.anyCategory.push(commit);
      if (hasCategory && hasDate) found.listed.push(commit);
    }
  }
  found.listed = ORDERS[state.sort](found.listed);
  Object.assign(results, found);
}

function candidates() {
  const source = sources.findIndex(({ name }) => name === state.repo);
  const tests = [
    state.repo && ((commit) => commit.sources.includes(source)),
    state.verdict && ((commit) => decisionOf(commit) === state.verdict),
    ...(state.q.match(/"[^"]+"|[^\s"]+/g) ?? []).map(termTest),
  ];
  return tests.filter(Boolean).reduce((passed, test) => passed.filter(test), commits);
}

/** A word or a quoted phrase, in any case. One like `CWE-79` also finds that label. */
function termTest(term) {
  const text = term.replaceAll('"', "").toLowerCase();
  const escaped = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(escaped.replace(/\s+/g, "\\s+"), "i");
  const column = text.startsWith("cwe") ? columnOf.get(text.replace("-", "_")) : undefined;
  const isSha = /^[0-9a-f]{4,}$/.test(text);
  return (commit) => {
    const verdict = verdictOf(commit);
    return (
      pattern.test(commit.message) ||
      pattern.test(commit.paths) ||
      pattern.test(commit.author) ||
      (isSha && commit.sha.startsWith(text)) ||
      (column !== undefined && hasLabel(commit, column)) ||
      (verdict !== null && pattern.test(`${verdict.cwe ?? ""} ${verdict.note}`))
    );
  };
}

function periodTest() {
  if (!state.since && !state.until) return () => true;
  const start = state.since ? Date.parse(state.since) / 1000 : -Infinity;
  const end = state.until ? Date.parse(state.until) / 1000 + DAY : Infinity;
  return ({ time }) => time !== null && start <= time && time < end;
}

/** As the terminal ranks security fixes: confirmed first, rejected last, then by Type. */
function standing(commit) {
  const tone = TONES.indexOf(commit.type.tone);
  const decision = decisionOf(commit);
  if (decision === "confirm") return tone ? -1 : -2;
  return decision === "reject" ? TONES.length + tone : tone;
}

function rankingScore(commit) {
  return isFlagged(commit) ? commit.risk : (decidingScore(commit) ?? 0);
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
