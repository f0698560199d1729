// Working through the list: moving between commits, deciding, undoing and downloading.
import { bySha, scan } from "./data.js";
import { byId, byKey, fill, h } from "./dom.js";
import { command, toast } from "./parts.js";
import { PAGE_SIZE, results } from "./query.js";
import { change, state } from "./state.js";
import { recall, remember } from "./storage.js";
import { count, short } from "./text.js";
import {
  newVerdict,
  ownCount,
  ownVerdict,
  setVerdict,
  verdictOf,
  verdictsCsv,
} from "./verdicts.js";

const FILE_NAME = `verdicts-${scan.id.slice(0, 8)}.csv`;
const undoSteps = [];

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
  const call = state.commit ? typedCall() : (verdictOf(commit) ?? {});
  const isKept = record(commit, newVerdict(commit, decision, call));
  const isLast = !move(1);
  if (!isKept) return;
  const done = `${decision === "confirm" ? "Confirmed" : "Rejected"} ${short(commit.sha)}`;
  toast(done, isLast && ". End of the list", h("button.link", { onclick: undo }, "Undo"));
}

/** Put the form's CWE and note on the open commit's verdict, if it has one. */
export function amend() {
  const commit = currentCommit();
  const standing = commit && verdictOf(commit);
  if (!standing) return;
  const isSameStep = undoSteps.at(-1)?.[0] === commit;
  (isSameStep ? keep : record)(commit, newVerdict(commit, standing.decision, typedCall()));
}

export function undo() {
  if (!undoSteps.length) return toast("Nothing to undo");
  const [commit, earlier] = undoSteps.pop();
  setVerdict(commit, earlier);
  goTo(commit);
  dispatchEvent(new Event("verdictchange"));
  toast(`Undone for ${short(commit.sha)}`);
}

export function record(commit, verdict) {
  undoSteps.push([commit, ownVerdict(commit)]);
  return keep(commit, verdict);
}

/** Returns whether the browser stored the verdict. */
function keep(commit, verdict) {
  const isKept = setVerdict(commit, verdict);
  dispatchEvent(new Event("verdictchange"));
  if (!isKept) {
    toast("This browser cannot store verdicts: download them before you leave");
    onbeforeunload = (event) => event.preventDefault();
  }
  return isKept;
}

export function setUpDownload() {
  const reviewer = byId("reviewer");
  reviewer.value = recall("reviewer") ?? "";
  reviewer.oninput = () => remember("reviewer", reviewer.value);
  fill(byId("import-command"), command(`commit-miner verdict --import ${FILE_NAME}`));
  byId("open-verdicts").onclick = () => {
    byId("verdicts-summary").textContent = ownCount()
      ? `This browser holds ${count(ownCount(), "verdict")} that the scan lacked when it was ` +
        "exported. Download and import the file, and every later scan shows them."
      : "No new verdicts yet. Open a commit and confirm or reject it.";
    byId("download").disabled = !ownCount();
    byId("verdicts").showModal();
  };
  byId("download").onclick = () => {
    const file = new Blob([verdictsCsv(reviewer.value.trim())], { type: "text/csv" });
    h("a", { href: URL.createObjectURL(file), download: FILE_NAME }).click();
    onbeforeunload = null;
  };
}

function typedCall() {
  return { cwe: byId("call-cwe").value || null, note: byId("call-note").value };
}

function goTo(commit) {
  const index = results.listed.indexOf(commit);
  const page = index < PAGE_SIZE ? "" : String(Math.floor(index / PAGE_SIZE) + 1);
  change({ page, commit: state.commit && commit.sha }, { quietly: true });
  if (!state.commit) byKey(commit.sha)?.focus();
}
