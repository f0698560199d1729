// One section's text as numbered lines, unified or side by side.
import { h } from "./dom.js";
import { changedSpan, highlighter } from "./highlight.js";
import { count, visible } from "./text.js";

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
const CONTEXT_LINES = 3;
const KINDS = { "+": "added", "-": "removed", "\\": "remark" };

/** An empty table, and `draw(most)`, which adds rows to it and returns how many. */
export function patchTable({ path, text }, layout) {
  const rowsOf = layout === "split" ? sideBySide : oneByOne;
  const rows = folded(runsOf(text)).flatMap((run) => (run.hidden ? run : rowsOf(run)));
  const paint = highlighter(path);
  const nodeOf = (row) => (row.hidden ? foldButton(row.hidden) : lineRow(row, paint));
  const foldButton = (hidden) => {
    const onclick = ({ target }) => target.replaceWith(...hidden.flatMap(rowsOf).map(nodeOf));
    return h("button.fold", { onclick }, `Show ${count(hidden.length, "unchanged line")}`);
  };
  const element = h(`div.lines.${layout}`);
  const draw = (most) => {
    const portion = rows.splice(0, most);
    element.append(...portion.map(nodeOf));
    return portion.length;
  };
  return { element, draw };
}

/** Lines in runs: `{line}` for one that both sides share, else `{removed, added}`. */
function runsOf(text) {
  const runs = [];
  let [oldNumber, newNumber, isInHunk] = [0, 0, false];
  for (const raw of text.replace(/\n$/, "").split("\n")) {
    const header = HUNK_HEADER.exec(raw);
    const kind = header ? "header" : isInHunk ? (KINDS[raw[0]] ?? "context") : "plain";
    const isCode = ["added", "removed", "context"].includes(kind);
    const line = { kind, text: isCode ? raw.slice(1) : raw };
    if (header) [oldNumber, newNumber, isInHunk] = [Number(header[1]), Number(header[2]), true];
    if (isCode && kind !== "added") line.old = oldNumber++;
    if (isCode && kind !== "removed") line.new = newNumber++;
    if (kind === "added" || kind === "removed") {
      const last = runs.at(-1);
      if (last.line || (kind === "removed" && last.added.length))
        runs.push({ removed: [], added: [] });
      runs.at(-1)[kind].push(line);
    } else runs.push({ line });
  }
  runs.filter((run) => !run.line).forEach(markChanges);
  return runs;
}

/** Context that is far from any change becomes one run, `{hidden}`. */
function folded(runs) {
  const isFar = (run, index) =>
    run.line?.kind === "context" &&
    runs.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).every((r) => r.line);
  const kept = [];
  runs.forEach((run, index) => {
    if (!isFar(run, index)) kept.push(run);
    else if (kept.at(-1)?.hidden) kept.at(-1).hidden.push(run);
    else kept.push({ hidden: [run] });
  });
  return kept.flatMap((run) => (run.hidden?.length <= CONTEXT_LINES ? run.hidden : run));
}

function markChanges({ removed, added }) {
  if (removed.length !== added.length) return;
  removed.forEach((line, index) => {
    [line.span, added[index].span] = changedSpan(line.text, added[index].text);
  });
}

/** A row is a list of `[line, ...sides]`: a cell of code after its line number on those sides. */
function oneByOne({ line, removed, added }) {
  return (line ? [line] : [...removed, ...added]).map((each) => [[each, "old", "new"]]);
}

function sideBySide({ line, removed = [line], added = [line] }) {
  if (line && line.kind !== "context") return [[[line]]];
  return Array.from({ length: Math.max(removed.length, added.length) }, (_, index) => [
    [removed[index], "old"],
    [added[index], "new"],
  ]);
}

function lineRow(row, paint) {
  const cells = row.map(([line = { kind: "empty", text: "" }, ...sides]) => {
    if (["header", "remark", "plain"].includes(line.kind)) {
      return h(`span.whole.${line.kind}`, null, visible(line.text));
    }
    return [
      sides.map((side) => h(`span.number.${side}.${line.kind}`, { "data-number": line[side] })),
      h(`span.code.${line.kind}`, null, paint(line.text, line.span)),
    ];
  });
  return h("div.line", null, cells);
}
