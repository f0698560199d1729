// Beside a commit: its scores, likeliest CWEs, and how much of it was read.
import { categories, cutoffs } from "./data.js";
import { h } from "./dom.js";
import { outsideLink } from "./parts.js";
import { scoresOf } from "./rule.js";
import { state } from "./state.js";
import { clean, count, nameOf, number, percent } from "./text.js";

const NOTABLE = 0.1;
const MOST_NOTABLE = 4;
const GENERAL = categories.filter(({ group }) => group === "general").map(({ id }) => id);
export const WEAKNESSES = new Map(categories.filter(({ cwe }) => cwe).map((c) => [c.cwe, c]));

export function findings(commit, details) {
  if (!commit.scorer) return null;
  const isSecurity = commit.type.decidedBy === "security_fix";
  const words = details.reasons.map((word) => h("bdi.badge.outline", null, clean(word)));
  const ranking = details.ranking.map((cwe) => h("li", null, cweLink(cwe)));
  return [
    railSection("Scores", scoreList(commit)),
    words.length > 0 && railSection("Telling words", h("div.badges", null, words)),
    ranking.length > 0 &&
      railSection(
        isSecurity ? "Likeliest CWEs" : "CWEs, were it a security fix",
        h("ol.cwes", null, ranking),
      ),
    railSection(
      "Coverage",
      h("p", null, coverageText(commit, details)),
      h("p.hint", null, clean(commit.scorer)),
    ),
  ];
}

export function railSection(title, ...children) {
  return h("section", null, h("h3", null, title), children);
}

function scoreList(commit) {
  const scores = scoresOf(commit);
  const general = GENERAL.flatMap((id) => scores.filter((score) => score.id === id));
  const specific = scores.filter(({ group }) => group !== "general");
  const notable = specific.filter(
    ({ score, isLabel }, rank) => isLabel || (rank < MOST_NOTABLE && score >= NOTABLE),
  );
  const rest = specific.filter((category) => !notable.includes(category));
  const line = (category) => scoreLine(category, commit);
  return [
    general.map(line),
    notable.map(line),
    rest.length > 0 &&
      h("details", null, h("summary.hint", null, `${rest.length} more`), rest.map(line)),
  ];
}

function scoreLine({ id, group, label, cwe, meaning, score, isLabel }, commit) {
  const cutoff = state.threshold === "" ? cutoffs[commit.scorer][id] : Number(state.threshold);
  const tone =
    { security_fix: "security", bug_fix: "bug" }[id] ?? { security: group, bug: group }[group];
  const proviso = score >= cutoff && !isLabel && cwe ? ", in a sure security fix" : "";
  return h(
    `div.score-line.${isLabel ? `reached.${tone ?? "change"}` : "other"}`,
    { title: `${meaning}; counts from ${percent(cutoff)}${proviso}` },
    h("span.name", null, cwe ? cweLink(cwe) : label),
    h("span.size", null, percent(score)),
    h("span.meter.marked", { "--share": score, "--mark": cutoff }),
  );
}

export function cweName(cwe) {
  return WEAKNESSES.has(cwe) ? nameOf(WEAKNESSES.get(cwe)) : clean(cwe);
}

function cweLink(cwe) {
  const page = `https://cwe.mitre.org/data/definitions/${cwe.replace(/\D/g, "")}.html`;
  return outsideLink("a", page, cweName(cwe));
}

function coverageText({ coverage }, { changed, read, inFinal }) {
  if (coverage === "metadata") return "Judged on its message and file names alone.";
  if (coverage === "unavailable") return "Its diff could not be read.";
  const final = inFinal === read ? "" : `, ${number(inFinal)} in the final review`;
  return `${number(read)} of ${count(changed, "changed line")} read${final}.`;
}
