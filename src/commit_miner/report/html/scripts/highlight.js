// Colour for code. A hunk starts anywhere in a file, so each line is read on its own.
import { h } from "./dom.js";
import { visible } from "./text.js";

const LONGEST_PAINTED = 1000;
const PROSE = /\.(md|rst|txt|adoc|[1-9])$|(^|\/)[A-Z_-]+$/;
const HASH_COMMENTS = /\.(py|pyi|rb|sh|bash|pl|pm|ya?ml|toml|cfg|cmake|am|ac|m4|r|exs?|tf)$|file$/i;
const KEYWORDS = `and as async await bool break case catch char class const continue def default
  defer do elif else enum except export extends false False final finally fn for from func function
  go goto if impl implements import in instanceof int interface is lambda let long match mod mut new
  nil None not null NULL of or package private protected pub public raise return self short sizeof
  static struct super switch this throw throws trait true True try type typedef typeof undefined
  unsigned use var void while with yield`.split(/\s+/);

/** A function from a line of this file, and the span of it that changed, to nodes. */
export function highlighter(path) {
  const comment = HASH_COMMENTS.test(path)
    ? /(?<!\S)#.*/
    : /(?<!:)\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?:\s.*|\/|$)/;
  const kinds = {
    comment,
    string: /"(?:\\.|[^"\\])*"|(?<![&<])'(?:\\.|[^'\\])*'|`[^`]*`/,
    keyword: new RegExp(`^#\\s*[a-z]+|(?<!\\.)\\b(?:${KEYWORDS.join("|")})\\b`),
    constant: /\b\d[\w.]*|\b[A-Z][A-Z\d_]{2,}\b/,
    call: /\b[A-Za-z_]\w*(?=\()/,
  };
  const groups = Object.entries(kinds).map(([kind, { source }]) => `(?<${kind}>${source})`);
  const pattern = new RegExp(groups.join("|"), "g");
  return (text, span) => {
    const isPlain = PROSE.test(path) || text.length > LONGEST_PAINTED;
    return painted(text, isPlain ? [] : [...text.matchAll(pattern)], span ?? [0, 0]);
  };
}

/** The part of each line that differs, in whole words; nothing if the two have little in common. */
export function changedSpan(before, after) {
  const [a, b] = [before, after].map((text) => text.match(/\w+|[^]/gu) ?? []);
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [start, end] = [a.slice(0, head), a.slice(a.length - tail)].map((words) => words.join(""));
  if ((start + end).trim().length < before.trim().length / 4) return [];
  return [before, after].map((text) => [start.length, text.length - end.length]);
}

function painted(text, matches, [from, to]) {
  const tokens = matches.map(({ index, 0: { length }, groups }) => ({
    start: index,
    end: index + length,
    kind: Object.keys(groups).find((kind) => groups[kind] !== undefined),
  }));
  const edges = [0, from, to, text.length, ...tokens.flatMap(({ start, end }) => [start, end])];
  const cuts = [...new Set(edges)].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const kind = tokens.find((token) => token.start <= start && start < token.end)?.kind;
    const nodes = visible(text.slice(start, end));
    const coloured = kind ? h(`span.${kind}`, null, nodes) : nodes;
    return from <= start && start < to ? h("mark", null, coloured) : coloured;
  });
}
