// The listed commits over time and by category. Clicking a bar filters; clicking again clears.
import { categories, scan } from "./data.js";
import { byId, fill, h } from "./dom.js";
import { TONES, isFlagged } from "./order.js";
import { periodOf, periods, unit } from "./periods.js";
import { DAY, isInCategory, results } from "./query.js";
import { columnsIn } from "./rule.js";
import { change, state } from "./state.js";
import { count, dayOf, nameOf, number } from "./text.js";
import { views } from "./views.js";

const LEGEND = {
  security: "Security fix",
  review: "Security review",
  bug: "Bug fix",
  other: "Other",
  unfinished: "Not reviewed",
};
const MOST_BARS = 6;
const MOST_TICKS = 5;

export function renderCharts() {
  renderTimeline();
  renderBreakdown();
}

function renderTimeline() {
  const stacks = periods.map(() => TONES.map(() => 0));
  for (const { position, type } of results.anyDate) {
    if (periodOf[position] >= 0) stacks[periodOf[position]][TONES.indexOf(type.tone)]++;
  }
  const top = roundedUp(Math.max(...stacks.map(sizeOf), 2));
  const tones = TONES.filter((_, index) => stacks.some((stack) => stack[index]));
  const bars = periods.map((period, index) => periodBar(period, stacks[index], top));
  const stops = bars.filter((bar) => !bar.disabled);
  // The chart is one stop for Tab, and arrow keys move within it.
  (stops.find((bar) => bar.ariaPressed === "true") ?? stops.at(-1))?.setAttribute("tabindex", 0);
  const onkeydown = ({ key, target }) =>
    stops[stops.indexOf(target) + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.focus();
  const every = Math.ceil(periods.length / MOST_TICKS);
  // Labels are centred on their bars, so each needs room on both sides.
  const hasTick = (index) =>
    index % every === every >> 1 && index + every / 3 < periods.length - 0.5;
  fill(
    byId("timeline"),
    h(
      "header",
      null,
      h("h2", null, `Timeline by ${unit.name}`),
      h(
        "span.legend",
        null,
        tones.map((tone) => h("span", null, h(`span.dot.${tone}`), LEGEND[tone])),
      ),
    ),
    h(
      "div.plot",
      null,
      h(
        "div.scale",
        { "aria-hidden": "true" },
        [top, top / 2, 0].map((n) => h("span", null, number(n))),
      ),
      h("div.bars", { onkeydown }, bars),
      h(
        "div.ticks",
        { "aria-hidden": "true" },
        periods.map(({ name }, index) => h("span", null, hasTick(index) && h("span", null, name))),
      ),
    ),
  );
}

function periodBar({ name, start, end }, stack, top) {
  const [since, until] = [dayOf(start), dayOf(Math.min(end - DAY, Date.UTC(9999, 11, 31) / 1000))];
  const isChosen = state.since === since && state.until === until;
  const isOutside = until < state.since || (state.until !== "" && since > state.until);
  const label = `${name}: ${count(sizeOf(stack), "commit")}`;
  return h(
    `button.bar${isOutside ? ".dimmed" : ""}`,
    {
      "data-key": since,
      "aria-label": label,
      "aria-pressed": String(isChosen),
      tabindex: -1,
      disabled: !sizeOf(stack) && !isChosen,
      onclick: () => change(isChosen ? { since: "", until: "" } : { since, until }),
    },
    stack.map((size, index) => size > 0 && h(`span.${TONES[index]}`, { "--share": size / top })),
  );
}

function renderBreakdown() {
  const isBugs = views.get(state.view).type?.tone === "bug";
  const columns = columnsIn(isBugs ? "bug" : "security");
  const sizes = new Uint32Array(categories.length);
  for (const commit of results.anyCategory) {
    // Any security label gives a security Type, so the other commits need no look.
    if (!isBugs && !isFlagged(commit)) continue;
    for (const column of columns) sizes[column] += isInCategory(commit, column);
  }
  const ranked = columns.filter((column) => sizes[column]).sort((a, b) => sizes[b] - sizes[a]);
  const bars = ranked.map((column) =>
    categoryBar(categories[column], sizes[column], sizes[ranked[0]]),
  );
  const isScrollable = bars.length > MOST_BARS;
  fill(
    byId("breakdown-title"),
    h("h2", null, isBugs ? "Kinds of bug" : "Weaknesses"),
    isScrollable && h("span.legend", null, `${bars.length} in all`),
  );
  const isJudged = columns.some((column) => scan.judged.includes(categories[column].id));
  const blank = h(
    "p.blank",
    null,
    isJudged ? "None among these commits." : "This engine does not judge them.",
  );
  byId("ranking").className = `ranking ${isBugs ? "bug" : "security"}`;
  fill(byId("ranking"), bars.length ? bars : blank);
}

function categoryBar(category, size, most) {
  const isChosen = state.category === category.id;
  return h(
    "button.rank",
    {
      "data-key": category.id,
      "aria-pressed": String(isChosen),
      "--share": size / most,
      title: `${nameOf(category)}: ${category.meaning}`,
      onclick: () => change({ category: isChosen ? "" : category.id }),
    },
    category.cwe && h("span.cwe", null, category.cwe),
    h("span.name", null, category.label),
    h("span.size", null, number(size)),
  );
}

function sizeOf(stack) {
  return stack.reduce((sum, size) => sum + size);
}

/** The next round number whose half is whole too. */
function roundedUp(value) {
  const step = Math.max(2, 10 ** Math.floor(Math.log10(value / 2)));
  return Math.ceil(value / step) * step;
}
