// Starts the page, and redraws it when the state or a verdict changes.
import { renderCharts } from "./charts.js";
import { closeCommit, renderCommit } from "./commit.js";
import { bySha, columnOf, commits, rule, scan, sources } from "./data.js";
import { byId } from "./dom.js";
import { setUpDownload } from "./download.js";
import { onKey } from "./keys.js";
import { renderList } from "./list.js";
import { ORDERS, isFlagged } from "./order.js";
import { renderScan, renderTiles } from "./overview.js";
import { toast } from "./parts.js";
import { results, runQuery } from "./query.js";
import { relabel } from "./rule.js";
import { browserMark, warnOfForeignLink } from "./sharing.js";
import { renderCategories, renderSidebar, setUpSidebar } from "./sidebar.js";
import { change, followState, queryKey, state } from "./state.js";
import { recall, remember } from "./storage.js";
import { renderThreshold, setUpThreshold } from "./threshold.js";
import { loadVerdicts, ownCount } from "./verdicts.js";
import { tally, views } from "./views.js";

let lastQuery;
let counts;

function render() {
  warnOfForeignLink();
  correctState();
  if (queryKey() !== lastQuery) {
    lastQuery = queryKey();
    runQuery();
    counts = null;
    renderCharts();
  }
  renderCommits();
}

/** A verdict runs no new query, so that the list holds still while it is worked through. */
function onVerdict() {
  counts = null;
  renderCategories();
  change({}, { quietly: true });
}

function catchUp() {
  loadVerdicts();
  onVerdict();
}

function renderCommits() {
  counts ??= tally(results.matching);
  renderTiles(counts);
  renderSidebar(counts);
  renderThreshold();
  renderList();
  renderCommit();
  byId("verdict-count").textContent = ownCount() || "";
}

/** Addresses get typed and mangled: drop whatever makes no sense. */
function correctState() {
  const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !isNaN(Date.parse(text));
  const checks = {
    view: (id) => views.has(id),
    category: (id) => columnOf.has(id),
    verdict: (name) => ["none", "confirm", "reject"].includes(name),
    advisory: (name) => scan.knowsAdvisories && ["none", "known"].includes(name),
    repo: (name) => sources.some((source) => source.name === name),
    since: isDay,
    until: isDay,
    threshold: (text) => text >= 0 && text <= 1,
    sort: (name) => Object.hasOwn(ORDERS, name),
  };
  for (const [name, isValid] of Object.entries(checks)) {
    if (state[name] === "" || isValid(state[name])) continue;
    state[name] = "";
    toast(`The link's ${name} makes no sense here, and was left out`);
  }
  state.from = browserMark();
  state.threshold &&= String(Math.round(state.threshold * rule.steps) / rule.steps);
  relabel(state.threshold === "" ? null : Number(state.threshold));
  state.view ||= commits.some(isFlagged) ? "security" : "all";
  if (state.commit && !bySha.has(state.commit)) {
    const found = commits.filter(({ sha }) => sha.startsWith(state.commit.toLowerCase()));
    state.commit = found.length === 1 ? found[0].sha : "";
    if (!state.commit) toast("The link names no commit of this report");
  }
}

function setUpTheme() {
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.style.colorScheme = recall("theme") ?? "";
  byId("toggle-theme").onclick = () => {
    const theme = (root.style.colorScheme || system()) === "dark" ? "light" : "dark";
    root.style.colorScheme = theme;
    remember("theme", theme === system() ? null : theme);
  };
}

function setUpDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) {
    const close = dialog.id === "commit" ? closeCommit : () => dialog.close();
    // A press, since a click would also end a selection that was dragged out of the dialog.
    dialog.onmousedown = ({ target }) => target === dialog && close();
    dialog.querySelector("[data-closes]")?.addEventListener("click", close);
  }
  byId("commit").onclose = () => state.commit && !byId("commit").open && closeCommit();
  byId("open-help").onclick = () => byId("help").showModal();
}

loadVerdicts();
setUpTheme();
setUpDialogs();
setUpSidebar();
setUpThreshold();
setUpDownload();
renderScan();
byId("skip").onclick = () => byId("list-title").focus();
byId("loading").remove();
byId("app").hidden = false;
followState(render);
addEventListener("keydown", onKey);
addEventListener("verdictchange", onVerdict);
addEventListener("storage", catchUp);
// A page that Back or Forward restores has missed what was stored meanwhile.
addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
