// Verdicts: those exported with the scan, and those made in this browser. The latest stands.
import { bySha, sources } from "./data.js";
import { recall, remember, rememberedNames } from "./storage.js";
import { clean } from "./text.js";

const VERDICT = "verdict:";
const own = new Map();

/** Read this browser's verdicts, leaving aside any that the export already holds or overrules. */
export function loadVerdicts() {
  own.clear();
  for (const name of rememberedNames()) {
    const commit = name.startsWith(VERDICT) && bySha.get(name.slice(VERDICT.length));
    const verdict = commit && recall(name);
    if (verdict?.at > (commit?.notes?.verdict?.at ?? "")) own.set(commit, verdict);
  }
}

export function verdictOf(commit) {
  return own.get(commit) ?? commit.notes?.verdict ?? null;
}

export function decisionOf(commit) {
  return verdictOf(commit)?.decision ?? "none";
}

export function ownVerdict(commit) {
  return own.get(commit) ?? null;
}

export function ownCount() {
  return own.size;
}

/** A new verdict. It is dated after any exported one, whatever this machine's clock says. */
export function newVerdict(commit, decision, { cwe = null, note = "" }) {
  const exported = Date.parse(commit.notes?.verdict?.at) || 0;
  const at = new Date(Math.max(Date.now(), exported + 1000)).toISOString().slice(0, 19) + "Z";
  return { decision, cwe: decision === "confirm" ? cwe : null, note: note.trim(), at };
}

/** Set or, with null, clear this browser's verdict. Returns whether it will survive a reload. */
export function setVerdict(commit, verdict) {
  if (verdict) own.set(commit, verdict);
  else own.delete(commit);
  return remember(VERDICT + commit.sha, verdict);
}

/** This browser's verdicts, as `commit-miner verdict --export` would write them. */
export function verdictsCsv(by) {
  const rows = [...own].map(([commit, { decision, cwe, note, at }]) => [
    inert(sources[commit.sources[0]].name),
    commit.sha,
    decision === "confirm" ? "1" : "0",
    cwe ?? "",
    inert(note),
    inert(by),
    at,
  ]);
  return [["repo", "sha", "label", "cwe", "note", "by", "at"], ...rows]
    .map((cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",") + "\r\n")
    .join("");
}

/** A leading quote keeps a spreadsheet from running the cell as a formula. */
function inert(text) {
  return clean(text).replace(/^(?=\s*[=+\-@])/, "'");
}
