// One section's text as numbered lines, unified or side by side.
import { h } from "./dom.js";
import { changedSpan, highlighter } from "./highlight.js";
import { visible } from "./text.js";

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
const KINDS = { "+": "added", "-": "removed", "\\": "remark" };

/** An empty table, and `draw(most)`, which adds rows to it and returns how many. */
export function patchTable({ path, text }, layout) {
  const runs = runsOf(text);
  const rows = layout === "split" ? runs.flatMap(sideBySide) : runs.flatMap(oneByOne);
  const paint = highlighter(path);
  const element = h(`div.lines.${layout}`);
  const draw = (most) => {
    const portion = rows.splice(0, most);
    element.append(...portion.map((row) => lineRow(row, paint)));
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
