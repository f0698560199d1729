// The commit view. What a row knows is shown at once; details and the diff follow when unpacked.
import { bySha, commits, detailsOf, diffOf, forgeLink, sources, subjectOf } from "./data.js";
import { diffView } from "./diff.js";
import { byId, byKey, fill, h, icon } from "./dom.js";
import { renderVerdict, verdictForm } from "./form.js";
import {
  copyButton,
  iconButton,
  notice,
  outsideLink,
  shippingFacts,
  standingBadges,
  stateLink,
  typeBadge,
} from "./parts.js";
import { results } from "./query.js";
import { findings } from "./rail.js";
import { change, state } from "./state.js";
import { clean, count, dayOf, number, short } from "./text.js";
import { decide, move } from "./triage.js";
import { decisionOf } from "./verdicts.js";

const MESSAGE_LINES = 10;
const MESSAGE_CHARACTERS = 1200;

/** The commit on view, and the threshold that it was drawn at. */
let onView = {};

export function closeCommit() {
  change({ commit: "" });
}

export function renderCommit() {
  const commit = bySha.get(state.commit);
  const dialog = byId("commit");
  if (!commit) {
    if (!onView.commit) return;
    dialog.close();
    byId("commit-body").replaceChildren();
    byKey(onView.commit.sha)?.focus();
    onView = {};
    return;
  }
  const isNew = commit !== onView.commit || state.threshold !== onView.threshold;
  onView = { commit, threshold: state.threshold };
  if (isNew) renderBody(commit);
  fill(byId("commit-bar"), barFor(commit));
  fill(byId("commit-badges"), typeBadge(commit), standingBadges(commit));
  renderVerdict(commit);
  if (!dialog.open) dialog.showModal();
  if (!dialog.contains(document.activeElement)) byId("commit-body").focus();
}

function barFor(commit) {
  const index = results.listed.indexOf(commit);
  const { length } = results.listed;
  const verdictButton = (decision, iconName, text) =>
    h(
      `button.button.${decision}`,
      {
        "data-key": decision,
        "aria-pressed": String(decisionOf(commit) === decision),
        onclick: () => decide(decision),
      },
      icon(iconName),
      text,
      h("kbd", { "aria-hidden": "true" }, decision[0]),
    );
  return [
    iconButton("close", "Close", closeCommit),
    iconButton("up", "Previous commit", () => move(-1), { disabled: index < 1 }),
    iconButton("down", "Next commit", () => move(1), { disabled: index === length - 1 }),
    h(
      "span.place",
      null,
      index < 0 ? "Not in this list" : `${number(index + 1)} of ${number(length)}`,
    ),
    verdictButton("reject", "close", "Reject"),
    verdictButton("confirm", "confirm", "Confirm"),
  ];
}

async function renderBody(commit) {
  const [scores, changes] = [h("div.findings"), h("div.changes")];
  const body = byId("commit-body");
  body.replaceChildren(
    h(
      "div.story",
      null,
      headingFor(commit),
      noticesFor(commit),
      messageOf(commit),
      explanationOf(commit),
    ),
    h("div.rail", null, verdictForm(commit), scores),
    changes,
  );
  body.scrollTop = 0;
  const [details, diff] = await Promise.all([detailsOf(commit), diffOf(commit)]);
  if (!changes.isConnected) return;
  fill(scores, findings(commit, details));
  fill(changes, diffView(commit, details, diff));
}

function headingFor(commit) {
  const link = forgeLink(commit);
  const facts = [
    h("span", null, h("code", null, short(commit.sha)), copyButton("Copy sha", commit.sha)),
    commit.author && h("bdi", null, clean(commit.author)),
    commit.time !== null && h("span", null, dayOf(commit.time)),
    sources.length > 1 &&
      h("bdi", null, clean(commit.sources.map((i) => sources[i].title).join(", "))),
    ...shippingFacts(commit, Infinity),
    link && h("span", null, outsideLink("a.forge", link, clean(link.split("/")[2]), icon("out"))),
  ];
  return [
    h("div.badges", { id: "commit-badges" }),
    h("h2", { id: "commit-subject" }, clean(subjectOf(commit))),
    h("p.meta", null, facts.filter(Boolean)),
  ];
}

function noticesFor(commit) {
  const { reverts, revertedBy, relandedBy, warnings = [] } = commit.notes ?? {};
  const fates = Object.entries({
    Reverts: reverts,
    "Reverted by": revertedBy,
    "Landed again as": relandedBy,
  })
    .filter(([, sha]) => sha)
    .map(([what, sha]) => [`${what} `, mention(sha, commit), ". "]);
  const copies = copiesOf(commit).map((sha, index) => [index > 0 && ", ", mention(sha, commit)]);
  return [
    copies.length > 0 && notice("other", "copy", "The same change as ", copies, "."),
    fates.length > 0 && notice(revertedBy && !relandedBy ? "review" : "other", "revert", fates),
    commit.status === "pending" &&
      notice("unfinished", "alert", "This commit has not been reviewed yet."),
    warnings.map((warning) => notice("unfinished", "alert", clean(warning))),
  ];
}

function copiesOf(commit) {
  const first = commit.notes?.twinOf ?? commit.sha;
  const twins = commits.filter((other) => other.notes?.twinOf === first);
  const shas = [...twins, ...(results.copies.get(commit) ?? [])].map(({ sha }) => sha);
  return [...new Set([first, ...shas])].filter((sha) => sha !== commit.sha);
}

/** Another commit: opened here if the report has it, else on the forge. */
function mention(sha, commit) {
  const name = h("code", null, short(sha));
  const link = forgeLink(commit, sha);
  if (bySha.has(sha)) return stateLink("a", { commit: sha }, null, name);
  return link ? outsideLink("a", link, name) : name;
}

/** All that the heading does not say. A long message waits behind a button. */
function messageOf(commit) {
  const text = commit.message
    .split("\n")
    .slice(commit.notes?.headline ? 0 : 1)
    .map((line) => clean(line.replaceAll("\t", "    ")))
    .join("\n")
    .replace(/^\n+/, "");
  if (!text) return null;
  const lines = text.split("\n");
  const start = lines.slice(0, MESSAGE_LINES).join("\n").slice(0, MESSAGE_CHARACTERS);
  const message = h("pre.message", null, start === text ? text : `${start.trimEnd()} …`);
  const showAll = ({ target }) => {
    message.textContent = text;
    byId("commit-body").focus({ preventScroll: true });
    target.remove();
  };
  const label = `Show the whole message (${count(lines.length, "line")})`;
  return [message, start !== text && h("button.link", { onclick: showAll }, label)];
}

function explanationOf(commit) {
  const { explanation } = commit.notes ?? {};
  const source = "A language model's explanation, which the commit's own text could sway";
  if (!explanation) return null;
  return h("figure.explanation", null, h("figcaption.hint", null, source), clean(explanation));
}
