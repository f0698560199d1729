// From what is typed in the search box to tests of a commit.
import { columnOf, commits } from "./data.js";
import { hasLabel } from "./rule.js";
import { verdictOf } from "./verdicts.js";

const QUOTES = /[“”„‟«»＂]/g;
const DASHES = /[‐-―−]/g;
const APOSTROPHE = /['‘’]/g;
const TYPED_CWE = /\bcwe[\s:_‐-―−-]*0*(\d+)/g;
const WHOLE_SHA = /^(?:https?:\S+\/commits?\/)?([0-9a-f]{7,64})$/;
/** Such a term names one thing, and a further digit would make it another. */
const IDENTIFIER = /^(?:cve-\d{4}-\d{4,}|#\d+|v?\d+(?:\.\d+)+)$/;

/** One for each word or quoted phrase, in any case and any Unicode form. */
export function searchTests(query) {
  const text = tidied(query).replace(QUOTES, '"').replace(TYPED_CWE, "cwe-$1");
  return (text.match(/"[^"]+"|[^\s"]+/g) ?? []).map((term) => termTest(term.replaceAll('"', "")));
}

/** The commits that the whole query names, as a sha or a forge's link does. */
export function namedCommits(query) {
  const [, start] = WHOLE_SHA.exec(tidied(query)) ?? [];
  return start ? commits.filter(({ sha }) => sha.startsWith(start)) : [];
}

/** Only ASCII is lowered here: İ would become two letters. */
function tidied(query) {
  const text = query.normalize("NFC").trim();
  return text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

function termTest(term) {
  const pattern = patternOf(term);
  const column = term.startsWith("cwe-") ? columnOf.get(term.replace("-", "_")) : undefined;
  const isSha = /^[0-9a-f]{4,}$/.test(term);
  return (commit) =>
    pattern.test(commit.message) ||
    pattern.test(commit.paths) ||
    pattern.test(commit.author) ||
    (commit.release !== null && pattern.test(commit.release)) ||
    (isSha && commit.sha.startsWith(term)) ||
    (column !== undefined && hasLabel(commit, column)) ||
    (commit.notes !== null &&
      pattern.test([commit.notes.otherPaths, commit.notes.advisories].join("\0"))) ||
    isInVerdict(verdictOf(commit), pattern);
}

function isInVerdict(verdict, pattern) {
  return verdict !== null && pattern.test([verdict.cwe, verdict.note.normalize("NFC")].join("\0"));
}

function patternOf(term) {
  const [, cwe] = /^cwe-(\d+)$/.exec(term) ?? [];
  if (cwe) return new RegExp(`cwe[\\s:_-]*0*${cwe}(?!\\d)`, "i");
  const plain = term.replace(DASHES, "-");
  const source = plain
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replaceAll("-", "[‐-―−-]")
    .replace(APOSTROPHE, APOSTROPHE.source)
    .replace(/\s+/g, "\\s+");
  return new RegExp(IDENTIFIER.test(plain) ? `${source}(?!\\d)` : source, "i");
}
