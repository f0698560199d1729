// A commit's files and sections, those that drove its score first.
import { scan } from "./data.js";
import { byId, fill, h } from "./dom.js";
import { patchTable } from "./patch.js";
import { command, notice } from "./parts.js";
import { recall, remember } from "./storage.js";
import { count, number, percent, short, visible } from "./text.js";

const MOST_DRIVERS = 3;
const MOST_FILES_OPEN = 3;
const MOST_REMARKS = 200;
const LINES_AT_ONCE = 600;
const tooNarrowToSplit = matchMedia("(max-width: 750px)");

let redraw = () => {};
tooNarrowToSplit.onchange = () => redraw();

export function toggleLayout() {
  setLayout(recall("layout") === "split" ? "unified" : "split");
}

export function diffView(commit, { files }, diff) {
  const holder = h("div");
  redraw = () => fill(holder, diff?.sections.length > 0 && sectionList(commit, diff.sections));
  redraw();
  return [
    files.length > 0 && fileList(files),
    absence(commit, files, diff),
    holder,
    remarkList(diff),
  ];
}

function setLayout(layout) {
  remember("layout", layout);
  redraw();
  if (!byId("commit").contains(document.activeElement)) byId("commit-body").focus();
}

function fileList(files) {
  const total = (name) => files.reduce((sum, file) => sum + file[name], 0);
  const leftOut = files.filter((file) => file.leftOut).length;
  const line = ({ path, oldPath, change, added, removed, leftOut }) =>
    h(
      "li",
      null,
      h("code", null, oldPath && [visible(oldPath), " → "], visible(path)),
      change !== "modified" && h("span.badge.outline", null, change),
      leftOut && h("span.badge.review", null, `not read: ${leftOut}`),
      added + removed > 0 && lineCounts(added, removed),
    );
  // A commit may touch thousands of files, so a closed list stays empty.
  const isOpen = files.length <= MOST_FILES_OPEN;
  const list = h("ul", null, isOpen && files.map(line));
  return h(
    "details.files",
    { open: isOpen, ontoggle: () => list.firstChild || fill(list, files.map(line)) },
    h(
      "summary",
      null,
      count(files.length, "file"),
      leftOut > 0 && h("span.badge.review", null, `${number(leftOut)} not read`),
      lineCounts(total("added"), total("removed")),
    ),
    list,
  );
}

function lineCounts(added, removed) {
  return h(
    "span.line-counts",
    null,
    h("ins", null, `+${number(added)}`),
    h("del", null, `−${number(removed)}`),
  );
}

/** Says what the report lacks of this diff, and why. */
function absence(commit, files, diff) {
  const show = command(`commit-miner show ${scan.id.slice(0, 8)} --commit ${short(commit.sha)}`);
  const lacking = (...parts) => notice("other", "alert", parts);
  if (!diff && !files.length && commit.status === "complete") {
    const merge = "A clean merge: its branch's commits hold the changes.";
    return h("p.blank", null, commit.takesLabels ? "This commit changes no files." : merge);
  }
  if (!diff) {
    return lacking("This diff is not included, to keep the report small. To see it:", show);
  }
  const hasPart = diff.sections.length > 0;
  return [
    !diff.isWhole &&
      lacking(
        "The repository could not give this diff when the report was exported",
        hasPart ? ", so this is what the engine read of it." : ", and the scan did not save it.",
      ),
    diff.omitted > 0 &&
      lacking(
        `This diff is too large to include whole: ${count(diff.omitted, "hunk")} left out. `,
        "To see it all:",
        show,
      ),
  ];
}

/** Files whose change is no text, or may not be shown. */
function remarkList(diff) {
  if (!diff?.remarks.length) return null;
  const more = diff.remarks.length - MOST_REMARKS;
  const line = ([path, why]) => h("li", null, h("code", null, visible(path)), h("span", null, why));
  return h(
    "ul.remarks",
    null,
    diff.remarks.slice(0, MOST_REMARKS).map(line),
    more > 0 && h("li", null, `And ${count(more, "more file")}.`),
  );
}

function sectionList(commit, sections) {
  const layout = !tooNarrowToSplit.matches && recall("layout") === "split" ? "split" : "unified";
  const kind = { security: "security_fix", review: "security_fix", bug: "bug_fix" }[
    commit.type.tone
  ];
  const scored = sections.map((section) => ({
    ...section,
    support: section.scores[kind ?? "change"],
  }));
  const drivers = driversAmong(scored);
  const others = scored.filter((section) => !drivers.includes(section));
  const choice = (name, text) =>
    h(
      "button",
      { "data-key": name, "aria-pressed": String(layout === name), onclick: () => setLayout(name) },
      text,
    );
  const switcher = h("div.switch", null, choice("unified", "Unified"), choice("split", "Split"));
  const part = (title, members, control) => [
    h("div.diff-title", null, h("h3", null, title), control),
    inPortions(members, layout, commit.type.tone),
  ];
  if (!drivers.length) return part("Diff", others, switcher);
  return [
    part("What drove the score", drivers, switcher),
    others.length > 0 && part("The rest of the diff", others),
  ];
}

function driversAmong(sections) {
  const ranked = sections
    .filter(({ support, in_final }) => in_final && support > 0)
    .sort((a, b) => b.support - a.support);
  return ranked.slice(0, MOST_DRIVERS).filter(({ support }) => support >= ranked[0].support / 2);
}

/** Drawing is what takes time, so a long diff waits for the reader to ask for more. */
function inPortions(sections, layout, tone) {
  const holder = h("div");
  const pending = sections.map((section) => ({ section, table: null }));
  const more = h("button.button.more", { onclick: drawMore }, "Show more of the diff");
  let previous;
  function drawMore() {
    for (let room = LINES_AT_ONCE; room > 0 && pending.length;) {
      const [next] = pending;
      if (!next.table) {
        next.table = patchTable(next.section, layout);
        if (!continues(previous, next.section)) holder.append(sectionBox(next.section, tone));
        holder.lastChild.append(next.table.element);
        previous = next.section;
      }
      room -= next.table.draw(room);
      if (room > 0) pending.shift();
    }
    more.hidden = !pending.length;
  }
  drawMore();
  return [holder, more];
}

function continues(previous, section) {
  return previous?.path === section.path && standing(previous).join() === standing(section).join();
}

function standing({ support, in_final }) {
  return [support >= 0.01 && `support ${percent(support)}`, !in_final && "not in the final review"];
}

function sectionBox(section, tone) {
  const [support, leftOut] = standing(section);
  return h(
    "section.patch",
    null,
    h(
      "header",
      null,
      h("code", null, section.path ? visible(section.path) : "Message"),
      leftOut && h("span.badge.review", null, leftOut),
      support && h(`span.badge.${section.support >= 0.5 ? tone : "other"}`, null, support),
    ),
  );
}
