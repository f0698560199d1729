// Keyboard shortcuts. The help sheet in page.html lists them.
import { toggleLayout } from "./diff.js";
import { byId } from "./dom.js";
import { decide, move, undo } from "./triage.js";

const REPEATING = { j: () => move(1), k: () => move(-1) };
const SHORTCUTS = {
  ...REPEATING,
  c: () => decide("confirm"),
  r: () => decide("reject"),
  u: undo,
  n: () => byId("call-note")?.focus(),
  s: toggleLayout,
  "/": () => byId("search").focus(),
  "?": () => byId("help").showModal(),
};

export function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (document.querySelector(".sheet[open]")) return;
  const action = target.matches("input:not([type=range]), select")
    ? leaving(target, key)
    : (event.repeat ? REPEATING : SHORTCUTS)[key];
  if (action) {
    event.preventDefault();
    action();
  }
}

/** Enter and Escape lead out of a field, back to where shortcuts work. */
function leaving(field, key) {
  if (field.id === "search" && key === "Enter") return () => move(1);
  if (
    field.closest("#commit") &&
    (key === "Escape" || (key === "Enter" && field.matches("input")))
  ) {
    return () => byId("commit-body").focus();
  }
  return null;
}
