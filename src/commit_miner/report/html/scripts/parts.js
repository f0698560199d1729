// Small pieces that several parts of the page show.
import { scan } from "./data.js";
import { byId, h, icon } from "./dom.js";
import { isFlagged } from "./order.js";
import { change, linkTo } from "./state.js";
import { clean } from "./text.js";
import { decisionOf, verdictOf } from "./verdicts.js";

const TOAST_MILLISECONDS = 4000;
let toastTimer;

/** A link to another state of the page. It also opens in a new tab, like any link. */
export function stateLink(selector, changes, attributes, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    change(changes);
  };
  return h(selector, { href: linkTo(changes), onclick, ...attributes }, children);
}

export function outsideLink(selector, href, ...children) {
  return h(selector, { href, target: "_blank", rel: "noopener noreferrer" }, children);
}

export function iconButton(name, label, onclick, attributes) {
  const named = { "aria-label": label, title: label, "data-key": label };
  return h("button.icon-button", { ...named, onclick, ...attributes }, icon(name));
}

export function typeBadge({ type }) {
  return h(`span.badge.type.${type.tone}`, null, type.name);
}

/** What people and later commits have said of it, and whether it was read in part only. */
export function standingBadges(commit) {
  const decision = decisionOf(commit);
  const { cwe } = verdictOf(commit) ?? {};
  const { reverts, revertedBy, relandedBy, isUnconfirmed } = commit.notes ?? {};
  const fate = relandedBy ? "Landed again" : revertedBy ? "Reverted" : reverts && "Revert";
  return [
    decision === "confirm" &&
      h("span.badge.confirmed", null, icon("confirm"), "Confirmed", cwe && ` ${clean(cwe)}`),
    decision === "reject" && h("span.badge.other", null, icon("close"), "Rejected"),
    fate && h("span.badge.outline", null, icon("revert"), fate),
    commit.status === "partial" &&
      h("span.badge.unfinished", null, isUnconfirmed ? "First score only" : "Partial"),
  ];
}

/** The release and at most `most` advisories. That none is known is said only if some were read. */
export function shippingFacts(commit, most) {
  const ids = commit.notes?.advisories ?? [];
  const more = ids.length > most ? ` +${ids.length - most}` : "";
  const isSilent = !ids.length && scan.hasAdvisoryRecords && isFlagged(commit);
  return [
    ids.length > 0 && h("bdi.advisories", null, clean(ids.slice(0, most).join(", ")), more),
    isSilent && h("span.advisories", null, "no advisory known"),
    commit.release && h("bdi.release", null, `released in ${clean(commit.release)}`),
  ];
}

export function notice(tone, iconName, ...children) {
  return h(`div.notice.${tone}`, null, icon(iconName), h("div", null, children));
}

export function copyButton(label, text) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied");
    } catch {
      toast("This browser does not allow copying here");
    }
  };
  return iconButton("copy", label, copy);
}

export function command(text) {
  return h("div.command", null, h("code", null, text), copyButton("Copy command", text));
}

export function toast(...children) {
  const place = byId(byId("commit").open ? "commit-toast" : "toast");
  const clear = () => ["toast", "commit-toast"].forEach((id) => byId(id).replaceChildren());
  clear();
  place.append(h("div", null, children));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(clear, TOAST_MILLISECONDS);
}
