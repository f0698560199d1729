// Wording, and making text from repositories inert.
import { unsafe } from "./data.js";
import { h } from "./dom.js";

const UNSAFE = new RegExp(`(${unsafe})`, "gu");
/** Also whatever is drawn as nothing, or as a space that it is not. */
const HIDDEN = new RegExp(
  `(${unsafe}|[\\p{Cf}\\p{Default_Ignorable_Code_Point}]|(?! )\\p{Zs})`,
  "gu",
);
const NUMBERS = new Intl.NumberFormat("en");

/** One line of prose: breaks and tabs become spaces, and other unsafe characters go. */
export function clean(text) {
  return text.replace(UNSAFE, (found) =>
    /[\t-\r\x1c-\x1f\x85\u2028\u2029]/.test(found) ? " " : "",
  );
}

/** Code or a path, as nodes: hidden characters are spelled out, since they may matter. */
export function visible(text) {
  return text.split(HIDDEN).map((part, index) => {
    if (index % 2 === 0 || part === "\t") return part;
    const code = part.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return h("span.unsafe", null, part === "\r" ? "CR" : `U+${code}`);
  });
}

export function number(value) {
  return NUMBERS.format(value);
}

export function count(value, noun) {
  const plural = noun.replace(/(?<=x|ch)$/, "e").replace(/y$/, "ie") + "s";
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

/** Small scores keep a decimal: the embedded model's cutoffs lie among them. */
export function percent(probability) {
  const tenths = Math.round(probability * 1000);
  return `${tenths < 100 ? tenths / 10 : Math.round(tenths / 10)}%`;
}

export function dayOf(seconds) {
  return seconds === null ? "" : new Date(seconds * 1000).toISOString().slice(0, 10);
}

export function short(sha) {
  return sha.slice(0, 10);
}

export function nameOf(category) {
  return category.cwe ? `${category.cwe} ${category.label}` : category.label;
}
