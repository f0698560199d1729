// Views, totals by Type and the filters.
import { categories, commits, scan, sources } from "./data.js";
import { byId, fill, h, icon } from "./dom.js";
import { stateLink } from "./parts.js";
import { change, endTyping, isFiltered, isTypingIn, state } from "./state.js";
import { clean, nameOf, number } from "./text.js";
import { verdictColumn } from "./verdicts.js";
import { mainViews, typeViews } from "./views.js";

const GROUPS = { security: "Security", bug: "Bug kinds", change: "Changes", general: "General" };
/** Each control's id, with the part of the state that it sets. */
const CONTROLS = [
  ["search", "q"],
  ...["repo", "category", "verdict", "advisory", "since", "until", "sort"].map((id) => [id, id]),
];
const narrow = matchMedia("(max-width: 900px)");

const option = (value, text) => h("option", { value }, text);

/** Those that the engine judges, and the CWEs that people gave. */
export function renderCategories() {
  const given = new Set(commits.map(verdictColumn));
  const known = categories.filter(
    ({ id }, column) => scan.judged.includes(id) || given.has(column),
  );
  if (known.length + 1 === byId("category").options.length) return;
  const groups = Object.entries(GROUPS).map(([name, label]) => {
    const members = known.filter(({ group }) => group === name);
    return h(
      "optgroup",
      { label },
      members.map((member) => option(member.id, nameOf(member))),
    );
  });
  fill(byId("category"), option("", "Any"), groups);
}

export function setUpSidebar() {
  renderCategories();
  fill(
    byId("repo"),
    option("", "Any"),
    sources.map(({ name, title }) => option(name, clean(title))),
  );
  byId("repo-field").hidden = sources.length < 2;
  byId("advisory-field").hidden = !scan.knowsAdvisories;

  for (const [id, name] of CONTROLS) {
    const control = byId(id);
    const typedIn = control.matches("input") && control;
    control.oninput = () => change({ [name]: control.value }, { typedIn });
  }
  addEventListener("focusout", endTyping);

  byId("toggle-sidebar").onclick = () => showSidebar(byId("sidebar").hidden);
  byId("sidebar").onclick = ({ target }) => {
    if (!target.closest("a")) return;
    showSidebar(!narrow.matches);
    scrollTo(0, 0);
  };
  byId("scrim").onclick = () => showSidebar(false);
  addEventListener(
    "keydown",
    ({ key }) => key === "Escape" && narrow.matches && showSidebar(false),
  );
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
  byId("types-scope").textContent = isFiltered() ? "with these filters" : "";
  fill(byId("types"), typeViews.filter(isShown).map(link));

  for (const [id, name] of CONTROLS) {
    if (!isTypingIn(byId(id)) && byId(id).value !== state[name]) byId(id).value = state[name];
  }
}

function showSidebar(isShown) {
  byId("sidebar").hidden = !isShown;
  byId("scrim").hidden = !isShown || !narrow.matches;
  byId("toggle-sidebar").setAttribute("aria-expanded", isShown);
}
