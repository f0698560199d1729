// Working through the list: moving between commits, deciding and undoing.
import { bySha } from "./data.js";
import { byId, byKey, h } from "./dom.js";
import { toast } from "./parts.js";
import { PAGE_SIZE, results } from "./query.js";
import { change, state } from "./state.js";
import { short } from "./text.js";
import { callOf, givenFor, reloadVerdict, saveCall } from "./verdicts.js";

/** Each has a commit, and its decision before the step. */
let undoSteps = [];
/** By commit, the call as this tab last left it. */
const lastSaved = new Map();

/** The commit that keys act on: the open one, or else the row that has focus. */
export function currentCommit() {
  return bySha.get(state.commit || document.activeElement.dataset.key);
}

export function move(step) {
  const index = results.listed.indexOf(currentCommit());
  const firstShown = bySha.get(document.querySelector(".row")?.dataset.key);
  const next = index < 0 ? firstShown : results.listed[index + step];
  if (next) goTo(next);
  return Boolean(next);
}

export function decide(decision) {
  const commit = currentCommit();
  if (!commit) return;
  const isKept = record(commit, decision);
  const isLast = !move(1);
  if (!isKept) return;
  const done = `${decision === "confirm" ? "Confirmed" : "Rejected"} ${short(commit.sha)}`;
  toast(done, isLast && ". End of the list", h("button.link", { onclick: undo }, "Undo"));
}

/** Set the decision as a step that can be undone. Returns whether the browser stored it. */
export function record(commit, decision) {
  reloadVerdict(commit);
  const before = givenFor(commit)?.decision ?? "none";
  const isKept = amend(commit, { decision });
  undoSteps.push([commit, before]);
  return isKept;
}

/** Takes back a decision. The note and CWE stay, for the next one. */
export function undo() {
  if (!undoSteps.length) return toast("Nothing to undo");
  const [commit, decision] = undoSteps.pop();
  const isOurs = isStill(commit, lastSaved.get(commit));
  if (isOurs) amend(commit, { decision });
  goTo(commit);
  const name = short(commit.sha);
  toast(isOurs ? `Undone for ${name}` : `Another tab has changed ${name} since, and that stands`);
}

/** Whether no other tab has changed the commit's call since it was `call`. */
export function isStill(commit, call) {
  reloadVerdict(commit);
  return JSON.stringify(callOf(commit)) === JSON.stringify(call);
}

/** Change part of a commit's call. Returns whether the browser stored it. */
export function amend(commit, changes) {
  dropOvertakenSteps(commit);
  const isKept = saveCall(commit, { ...callOf(commit), ...changes });
  lastSaved.set(commit, callOf(commit));
  dispatchEvent(new Event("verdictchange"));
  if (!isKept) {
    toast("This browser cannot store verdicts: download them before you leave");
    onbeforeunload = (event) => event.preventDefault();
  }
  return isKept;
}

export function writeNote() {
  const commit = currentCommit();
  if (!commit) return;
  change({ commit: commit.sha });
  byId("call-note").focus();
}

/** What another tab decided is not this one's to undo. */
function dropOvertakenSteps(commit) {
  if (isStill(commit, lastSaved.get(commit))) return;
  undoSteps = undoSteps.filter(([stepped]) => stepped !== commit);
}

function goTo(commit) {
  const index = results.listed.indexOf(commit);
  const page = index < PAGE_SIZE ? "" : String(Math.floor(index / PAGE_SIZE) + 1);
  change({ page, commit: state.commit && commit.sha }, { quietly: true });
  if (!state.commit) byKey(commit.sha)?.focus();
}
