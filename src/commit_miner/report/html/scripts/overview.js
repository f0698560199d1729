// The top of the page: what was scanned, what is missing from it, and the headline counts.
import { commits, scan, sources, version } from "./data.js";
import { byId, fill, h, icon } from "./dom.js";
import { command, notice, outsideLink, stateLink } from "./parts.js";
import { firstTime, lastTime, periods } from "./periods.js";
import { NO_FILTERS, isFiltered } from "./state.js";
import { clean, count, dayOf, number } from "./text.js";

export function renderScan() {
  const title = clean(scan.source.title);
  const facts = [
    clean(scan.range),
    periods.length > 0 && [...new Set([firstTime, lastTime].map(dayOf))].join(" to "),
    sources.length > 1 && `${number(sources.length)} repositories`,
    `${scan.engine} engine` + (scan.llm ? ` with ${clean(scan.llm)}` : ""),
  ];
  document.title = `${title} · commit-miner`;
  fill(
    byId("heading"),
    h("h1", null, scan.source.url ? outsideLink("a", scan.source.url, title, icon("out")) : title),
    h(`span.badge.${scan.status === "completed" ? "confirmed" : "unfinished"}`, null, scan.status),
    h(
      "p.meta",
      null,
      facts.filter(Boolean).map((fact) => h("span", null, fact)),
    ),
  );
  fill(byId("notices"), unfinishedNotice(), scan.filters !== "" && filteredNotice());
  fill(
    byId("facts"),
    Object.entries(scanFacts()).map(([name, value]) => [h("dt", null, name), h("dd", null, value)]),
  );
}

/** The tiles count what passes the filters. */
export function renderTiles({ sizes, triage }) {
  const flagged = triage.confirm + triage.reject + triage.none;
  const decided = flagged - triage.none;
  const share = (part) => {
    if (isFiltered()) return "with these filters";
    if (scan.filters) return "among those selected";
    return `${((100 * part) / (scan.classified || 1)).toFixed(1)}% of those classified`;
  };
  const [title, part, whole] = isFiltered()
    ? ["Matching commits", sizes.all, commits.length]
    : ["Commits classified", scan.classified, scan.total];
  fill(
    byId("tiles"),
    tile(
      { view: "security" },
      "Likely security fixes",
      number(sizes.security),
      triage.reject ? `${number(triage.reject)} more rejected` : share(sizes.security),
    ),
    tile({ view: "bug-fix" }, "Bug fixes", number(sizes["bug-fix"]), share(sizes["bug-fix"])),
    tile(
      { view: "all" },
      title,
      [number(part), h("small", null, ` of ${number(whole)}`)],
      meter(part, whole),
    ),
    tile(
      { view: "security", verdict: "none" },
      "Triaged",
      [number(decided), h("small", null, ` of ${number(flagged)} flagged`)],
      meter(decided, flagged),
    ),
  );
}

function tile(changes, title, value, foot) {
  return stateLink(
    "a.card.tile",
    changes,
    { "data-key": title },
    h("span.tile-title", null, title),
    h("strong", null, value),
    h("span.tile-foot", null, foot),
  );
}

function meter(part, whole) {
  return h("span.meter", { "--share": whole ? part / whole : 0 });
}

function unfinishedNotice() {
  const parts = Object.entries(scan.statuses)
    .filter(([status]) => status !== "complete")
    .map(([status, size]) => `${number(size)} ${status}`);
  if (!parts.length && !scan.error) return null;
  const isListed = commits.some(({ status }) => status !== "complete");
  const changes = { ...NO_FILTERS, view: "unfinished" };
  return notice(
    "unfinished",
    "alert",
    parts.length > 0 && [
      h("strong", null, `Not complete: ${parts.join(", ")}. `),
      "A fix may be among them. ",
    ],
    isListed && stateLink("a", changes, null, "List them"),
    h(
      "div.reasons",
      null,
      (scan.error?.split("\n") ?? scan.firstProblem).map((why) => h("p", null, clean(why))),
    ),
    command(`commit-miner resume ${scan.id.slice(0, 8)}`),
  );
}

function filteredNotice() {
  const totals = Object.entries(scan.totals).map(([type, size]) => `${type} ${number(size)}`);
  return notice(
    "other",
    "filter",
    h("strong", null, `${number(commits.length)} of ${count(scan.total, "commit")} selected`),
    " by ",
    h("code", null, scan.filters),
    ". Lists, charts and the threshold cover only these.",
    h("p.hint", { id: "scan-totals" }, `The whole scan: ${totals.join(" · ")}`),
  );
}

function scanFacts() {
  return {
    Id: scan.id.slice(0, 8),
    Started: scan.started.slice(0, 16).replace("T", " "),
    ...scan.usage,
    "Metadata only": number(commits.filter(({ coverage }) => coverage === "metadata").length),
    Failed: number(scan.statuses.failed ?? 0),
    "commit-miner": version,
  };
}
