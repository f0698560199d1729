// A commit's verdict, CWE and note. Whatever is typed is stored at once.
import { byId, fill, h } from "./dom.js";
import { toast } from "./parts.js";
import { WEAKNESSES, cweName, railSection } from "./rail.js";
import { scoresOf } from "./rule.js";
import { clean, short } from "./text.js";
import { amend, isStill, record } from "./triage.js";
import { callOf, ownVerdict, verdictOf } from "./verdicts.js";

/** The call that the form shows. */
let inForm;

export function verdictForm(commit) {
  const scored = scoresOf(commit).flatMap(({ cwe }) => cwe ?? []);
  const options = [...new Set([...scored, ...WEAKNESSES.keys()])].map(cweOption);
  const edit = (changes) => {
    if (isStill(commit, inForm)) return amend(commit, changes);
    dispatchEvent(new Event("verdictchange"));
    toast("Another tab had changed this verdict. It now shows that");
  };
  return railSection(
    "Verdict",
    h("div", { id: "standing" }),
    h(
      "select",
      {
        id: "call-cwe",
        "aria-label": "CWE",
        oninput: ({ target }) => edit({ cwe: target.value || null }),
      },
      h("option", { value: "" }, "No CWE"),
      options,
    ),
    h("input", {
      id: "call-note",
      "aria-label": "Note",
      placeholder: "Note",
      autocomplete: "off",
      oninput: ({ target }) => edit({ note: target.value }),
    }),
  );
}

export function renderVerdict(commit) {
  inForm = callOf(commit);
  const [select, note] = [byId("call-cwe"), byId("call-note")];
  const cwe = inForm.cwe ?? "";
  if (![...select.options].some(({ value }) => value === cwe)) select.append(cweOption(cwe));
  select.value = cwe;
  select.disabled = inForm.decision === "reject";
  // Writing to the field would move the caret, and drop a space that was just typed.
  if (note.value.trim() !== inForm.note) note.value = clean(inForm.note);
  fill(byId("standing"), standingText(commit));
}

function cweOption(cwe) {
  return h("option", { value: cwe }, cweName(cwe));
}

function standingText(commit) {
  const verdict = verdictOf(commit);
  if (!verdict) return h("p.hint", null, "Is this a security fix?");
  const exported = commit.notes?.verdict;
  const clear = () => (exported ? amend(commit, exported) : record(commit, "none"));
  return h(
    "p",
    null,
    h("strong", null, verdict.decision === "confirm" ? "Confirmed " : "Rejected "),
    verdict.cwe && `as ${clean(verdict.cwe)} `,
    ownVerdict(commit) || verdict.isOwn
      ? "in this browser"
      : ["by ", h("bdi", null, clean(verdict.by))],
    ` on ${verdict.at.slice(0, 10)}`,
    (verdict.sha ?? commit.sha) === commit.sha ? ". " : `, for its copy ${short(verdict.sha)}. `,
    ownVerdict(commit) && h("button.link", { "data-key": "clear", onclick: clear }, "Clear"),
  );
}
