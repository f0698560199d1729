// Keyboard shortcuts. The help sheet in page.html lists them.
import { toggleLayout } from "./diff.js";
import { byId } from "./dom.js";
import { decide, move, undo, writeNote } from "./triage.js";

const REPEATING = { j: () => move(1), k: () => move(-1) };
const SHORTCUTS = {
  ...REPEATING,
  c: () => decide("confirm"),
  r: () => decide("reject"),
  u: undo,
  n: writeNote,
  s: toggleLayout,
  "/": () => byId("search").focus(),
  "?": () => byId("help").showModal(),
};

export function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (document.querySelector(".sheet[open]")) return;
  // In a drop-down list shortcuts still work: a letter would otherwise change the choice.
  const shortcuts = target.matches("input:not([type=range])") ? {} : SHORTCUTS;
  const isHeld = event.repeat && !REPEATING[key];
  const action = leaving(target, key) ?? (shortcuts[key] && (isHeld ? () => {} : shortcuts[key]));
  if (action) {
    event.preventDefault();
    action();
  }
}

/** Enter and Escape lead out of a field, back to where shortcuts work. */
function leaving(field, key) {
  if (field.id === "search" && key === "Enter") return () => move(1);
  const leaves = { Escape: "#commit :is(input, select)", Enter: "#commit input" }[key];
  return leaves && field.matches(leaves) ? () => byId("commit-body").focus() : null;
}
