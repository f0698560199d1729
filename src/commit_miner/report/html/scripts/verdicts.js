// Verdicts: those exported with the scan, and those made in this browser. The latest stands.
import { bySha, columnOf, sources } from "./data.js";
import { recall, remember, rememberedNames } from "./storage.js";
import { clean } from "./text.js";
import { twinsOf } from "./twins.js";

const VERDICT = "verdict:";
const DRAFT = "draft:";
const own = new Map();

/** Read this browser's verdicts, leaving aside any that the export already holds or overrules. */
export function loadVerdicts() {
  own.clear();
  for (const commit of remembered(VERDICT)) reloadVerdict(commit);
}

/** Another tab may have changed it. */
export function reloadVerdict(commit) {
  const verdict = recall(VERDICT + commit.sha);
  own.delete(commit);
  if (commit.notes?.undone?.includes(verdict?.at)) remember(VERDICT + commit.sha, null);
  else if (verdict?.at > (commit.notes?.verdict?.at ?? "")) own.set(commit, verdict);
}

/** The one given for this commit, or else for a twin, as `review/twins.py` chooses it. */
export function verdictOf(commit) {
  return givenFor(commit) ?? twinVerdictOf(commit);
}

export function givenFor(commit) {
  return own.get(commit) ?? commit.notes?.verdict ?? null;
}

function twinVerdictOf(commit) {
  const exported = commit.notes?.twinVerdict;
  if (!own.size) return exported ?? null;
  // The export may know of a twin that the page does not.
  const shas = [...twinsOf(commit).map(({ sha }) => sha), ...(exported ? [exported.sha] : [])];
  const weight = ({ decision, at, sha }) => `${Number(decision === "confirm")} ${at} ${sha}`;
  let best = null;
  for (const sha of shas) {
    const twin = bySha.get(sha);
    const given = twin ? givenFor(twin) : exported;
    const verdict = given && { ...given, sha, isOwn: own.has(twin) };
    if (verdict && (!best || weight(verdict) > weight(best))) best = verdict;
  }
  return best;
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

export function draftCount() {
  return remembered(DRAFT).filter((commit) => !verdictOf(commit)).length;
}

/** The column of the CWE that a person gave the commit, if the taxonomy has it. */
export function verdictColumn(commit) {
  return columnOf.get(verdictOf(commit)?.cwe?.replace("CWE-", "cwe_"));
}

/** The decision, CWE and note, which are a draft as far as no verdict holds them. */
export function callOf(commit) {
  const verdict = verdictOf(commit);
  const draft = recall(DRAFT + commit.sha);
  return {
    decision: decisionOf(commit),
    cwe: (verdict?.decision === "confirm" ? verdict : draft)?.cwe ?? null,
    note: (verdict ?? draft)?.note ?? "",
  };
}

/** Store a call as `callOf` gives it. Returns whether it will survive a reload. */
export function saveCall(commit, { decision, cwe, note }) {
  const verdict = { decision, cwe: decision === "confirm" ? cwe : null, note: note.trim() };
  const before = commit.notes?.verdict ?? twinVerdictOf(commit);
  const isAsBefore = Object.entries(verdict).every(([name, value]) => before?.[name] === value);
  const isNew = decision !== "none" && !isAsBefore;
  const hasDraft = decision === "none" ? cwe || verdict.note : cwe !== verdict.cwe;
  const stored = [
    remember(VERDICT + commit.sha, isNew ? { ...verdict, at: timeOfCall(commit) } : null),
    remember(DRAFT + commit.sha, hasDraft ? { cwe, note: verdict.note } : null),
  ];
  reloadVerdict(commit);
  return stored.every(Boolean);
}

/** Now; but after any call that the export knows of, whatever this machine's clock says. */
function timeOfCall(commit) {
  const known = [commit.notes?.verdict?.at, ...(commit.notes?.undone ?? [])];
  const time = Math.max(Date.now(), ...known.map((at) => (Date.parse(at) || 0) + 1000));
  return new Date(time).toISOString().slice(0, 19) + "Z";
}

function remembered(prefix) {
  const names = rememberedNames().filter((name) => name.startsWith(prefix));
  return names.flatMap((name) => bySha.get(name.slice(prefix.length)) ?? []);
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
