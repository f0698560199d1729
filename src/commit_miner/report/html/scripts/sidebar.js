// Views, totals by Type, the threshold and the filters.
import { categories, cutoffs, scan, sources } from "./data.js";
import { byId, fill, h, icon } from "./dom.js";
import { stateLink } from "./parts.js";
import { change, state } from "./state.js";
import { clean, nameOf, number } from "./text.js";
import { mainViews, typeViews } from "./views.js";

const GROUPS = { security: "Security", bug: "Bug kinds", change: "Changes", general: "General" };
/** Each control's id, with the part of the state that it sets. */
const CONTROLS = [
  ["search", "q"],
  ["threshold-slider", "threshold"],
  ...["threshold", "repo", "category", "verdict", "since", "until", "sort"].map((id) => [id, id]),
];
const narrow = matchMedia("(max-width: 900px)");
const ownCutoffs = new Set(Object.values(cutoffs).flatMap(Object.values));

export function setUpSidebar() {
  const option = (value, text) => h("option", { value }, text);
  const judged = categories.filter(({ id }) => scan.judged.includes(id));
  const groups = Object.entries(GROUPS).map(([name, label]) => {
    const members = judged.filter(({ group }) => group === name);
    return h(
      "optgroup",
      { label },
      members.map((member) => option(member.id, nameOf(member))),
    );
  });
  fill(byId("category"), option("", "Any"), groups);
  fill(
    byId("repo"),
    option("", "Any"),
    sources.map(({ name, title }) => option(name, clean(title))),
  );
  byId("repo-field").hidden = sources.length < 2;

  for (const [id, name] of CONTROLS) {
    const control = byId(id);
    const quietly = control.tagName === "INPUT";
    control.oninput = () => change({ [name]: control.value }, { quietly });
  }
  byId("threshold").onblur = () => (byId("threshold").value = state.threshold);
  byId("reset-threshold").onclick = () => {
    change({ threshold: "" });
    byId("threshold-slider").focus();
  };

  byId("toggle-sidebar").onclick = () => showSidebar(byId("sidebar").hidden);
  byId("sidebar").onclick = ({ target }) => {
    if (!target.closest("a")) return;
    showSidebar(!narrow.matches);
    scrollTo(0, 0);
  };
  narrow.onchange = () => showSidebar(!narrow.matches);
  showSidebar(!narrow.matches);
}

export function renderSidebar({ sizes }) {
  const isShown = ({ id }) => sizes[id] > 0 || ["security", "all", state.view].includes(id);
  const link = (view) =>
    stateLink(
      "a.view",
      { view: view.id },
      { "data-key": view.id, "aria-current": view.id === state.view && "true" },
      view.type ? h(`span.dot.${view.type.tone}`) : icon(view.icon),
      h("span.name", null, view.title),
      h("span.size", null, number(sizes[view.id])),
    );
  fill(byId("views"), mainViews.filter(isShown).map(link));
  fill(byId("types"), typeViews.filter(isShown).map(link));

  for (const [id, name] of CONTROLS) {
    // Writing to a field while it is typed in would undo half-typed numbers and dates.
    const isTyping = document.activeElement === byId(id) && byId(id).matches("aside input");
    if (!isTyping && byId(id).value !== state[name]) byId(id).value = state[name];
  }
  renderThreshold();
}

function renderThreshold() {
  const isOwn = state.threshold === "";
  const [common] = ownCutoffs.size === 1 ? ownCutoffs : [];
  const forSecurity = Object.values(cutoffs)[0]?.security_fix ?? 0.5;
  byId("threshold-slider").value = isOwn ? forSecurity : state.threshold;
  byId("threshold").placeholder = common ?? "auto";
  byId("reset-threshold").hidden = isOwn;
  byId("threshold-note").textContent = !isOwn
    ? `As with --min-probability ${state.threshold}`
    : common === undefined
      ? "The scan's own, by category"
      : "The scan's own cutoff";
}

function showSidebar(isShown) {
  byId("sidebar").hidden = !isShown;
  byId("toggle-sidebar").setAttribute("aria-expanded", isShown);
}
