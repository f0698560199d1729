// The list of commits, with the filters in force above it and its pages below.
import { categories, columnOf, pathsOf, scan, sources, subjectOf } from "./data.js";
import { byId, fill, h, icon } from "./dom.js";
import { shippingFacts, standingBadges, stateLink, typeBadge } from "./parts.js";
import { PAGE_SIZE, results } from "./query.js";
import { decidingScore, scoresOf } from "./rule.js";
import { NO_FILTERS, change, isFiltered, state } from "./state.js";
import { clean, count, dayOf, nameOf, number, percent, short } from "./text.js";
import { decisionOf, ownCount } from "./verdicts.js";
import { views } from "./views.js";

const MOST_LABELS = 2;
const VERDICT_NAMES = { none: "Undecided", confirm: "Confirmed", reject: "Rejected" };

export function renderList() {
  const { listed } = results;
  const pages = Math.ceil(listed.length / PAGE_SIZE);
  const page = Math.max(1, Math.min(parseInt(state.page) || 1, pages));
  const start = (page - 1) * PAGE_SIZE;
  const shown = listed.slice(start, start + PAGE_SIZE);
  fill(
    byId("list-title"),
    results.isBySha ? "Found by sha" : views.get(state.view).title,
    " ",
    h("span.count", null, number(listed.length)),
  );
  fill(byId("chips"), filterChips(), hiddenMatches(), caveats());
  fill(byId("rows"), shown.length ? shown.map(listRow) : nothingListed());
  byId("pager").hidden = pages < 2;
  fill(
    byId("pager"),
    h(
      "span",
      null,
      `${number(start + 1)}–${number(start + shown.length)} of ${number(listed.length)}`,
    ),
    pageButton("Previous", page - 1, page === 1),
    pageButton("Next", page + 1, page === pages),
  );
}

function listRow(commit) {
  const score = decidingScore(commit);
  const [warning] = commit.status === "complete" ? [] : (commit.notes?.warnings ?? []);
  const facts = [
    sources.length > 1 && h("span.repo", null, repositoriesOf(commit)),
    h("code", null, short(commit.sha)),
    ...shippingFacts(commit, 1),
    commit.author && h("bdi", null, clean(commit.author)),
    commit.time !== null && h("span", null, dayOf(commit.time)),
    commit.paths && h("span.wide", null, sizeText(commit)),
    warning && h("span", null, clean(warning)),
  ];
  const badges = [standingBadges(commit), copiesBadge(commit)];
  const link = stateLink(
    `a.row.${commit.type.tone}${decisionOf(commit) === "reject" ? ".rejected" : ""}`,
    { commit: commit.sha },
    { "data-key": commit.sha },
    h(
      "span.score",
      null,
      score !== null && [percent(score), h("span.meter", { "--share": score })],
    ),
    h("bdi.subject", null, clean(subjectOf(commit))),
    h("span.meta", null, facts.filter(Boolean)),
    h("span.badges", null, badges, labelBadges(commit), typeBadge(commit)),
  );
  return h("li", null, link);
}

function repositoriesOf(commit) {
  const copies = results.copies.get(commit) ?? [];
  const [first, ...others] = new Set([commit, ...copies].flatMap((copy) => copy.sources));
  return clean(sources[first].title) + (others.length ? ` +${others.length}` : "");
}

function copiesBadge(commit) {
  const { length } = results.copies.get(commit) ?? [];
  const text = length ? `+${count(length, "copy")}` : commit.notes?.twinOf && "Copy";
  return text && h("span.badge.outline.copies", null, icon("copy"), text);
}

function sizeText(commit) {
  const files = count(pathsOf(commit).length, "file");
  return commit.lines ? `${count(commit.lines, "line")} in ${files}` : files;
}

/** The labels that say more than the Type does: CWEs, or kinds of bug. */
function labelBadges(commit) {
  const group = { security_fix: "security", bug_fix: "bug" }[commit.type.decidedBy];
  const labels = scoresOf(commit).filter(
    (label) => label.isLabel && (label.group === group || label.id === "insufficient_context"),
  );
  const more = labels.slice(MOST_LABELS);
  return [
    labels
      .slice(0, MOST_LABELS)
      .map((label, index) =>
        h(
          "span.badge.outline",
          { title: nameOf(label) },
          index ? (label.cwe ?? label.label) : nameOf(label),
        ),
      ),
    more.length > 0 &&
      h("span.badge.outline", { title: more.map(nameOf).join(", ") }, `+${more.length}`),
  ];
}

function filterChips() {
  const texts = {
    q: () => `“${clean(state.q)}”`,
    category: () => nameOf(categories[columnOf.get(state.category)]),
    verdict: () => VERDICT_NAMES[state.verdict],
    advisory: () => (state.advisory === "known" ? "Announced" : "Unannounced"),
    repo: () => clean(sources.find(({ name }) => name === state.repo).title),
    since: () => `Since ${state.since}`,
    until: () => `Until ${state.until}`,
    threshold: () => `Threshold ${state.threshold}`,
  };
  const clear = (changes) => () => {
    change(changes);
    byId("list-title").focus({ preventScroll: true });
  };
  const chips = Object.keys(texts)
    .filter((name) => state[name])
    .map((name) => {
      const attributes = { onclick: clear({ [name]: "" }), title: "Remove this filter" };
      return h("button.chip", attributes, h("bdi", null, texts[name]()), icon("close"));
    });
  const reset = h("button.link", { onclick: clear({ ...NO_FILTERS, threshold: "" }) }, "Reset all");
  return [chips, chips.length > 1 && reset];
}

/** Nothing that matches may vanish without a count. */
function hiddenMatches() {
  const { rejected, elsewhere, copies } = results;
  const folded = [...copies.values()].flat().length;
  const isLookingFor = state.q || state.category || (state.verdict && state.verdict !== "none");
  return [
    rejected > 0 &&
      stateLink("a.hint", { verdict: "reject" }, null, `${number(rejected)} rejected hidden`),
    folded > 0 && stateLink("a.hint", { sort: "history" }, null, `${count(folded, "copy")} folded`),
    elsewhere > 0 &&
      Boolean(isLookingFor) &&
      stateLink("a.hint", { view: "all" }, null, `${number(elsewhere)} more in all commits`),
  ];
}

function caveats() {
  const hasRecords = scan.hasAdvisoryRecords;
  return [
    state.advisory && !hasRecords && "By messages and changelogs alone: no advisories were read",
    state.verdict && ownCount() && "A link to this list lacks the verdicts kept in this browser",
  ]
    .filter(Boolean)
    .map((text) => h("span.hint", null, text));
}

function nothingListed() {
  const blank = (title, advice) =>
    h("li.blank", null, icon("search"), h("strong", null, title), advice);
  const { length } = results.matching;
  if (!isFiltered()) {
    return blank("No commits here", state.view !== "all" && "A lower threshold may find some.");
  }
  if (!length) return blank("No commits match", "Remove a filter.");
  const all = stateLink("a", { view: "all" }, null, `Show the ${count(length, "match")}`);
  return blank("None in this view", all);
}

function pageButton(text, page, isAtEnd) {
  const onclick = () => {
    change({ page: String(page) });
    byId("list-title").focus();
  };
  return h("button.button", { onclick, disabled: isAtEnd }, text);
}
