// Small pieces that several parts of the page show.
import { h, icon, byId } from "./dom.js";
import { change, linkTo } from "./state.js";
import { decisionOf } from "./verdicts.js";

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
  const { reverts, revertedBy, relandedBy } = commit.notes ?? {};
  const fate = relandedBy ? "Landed again" : revertedBy ? "Reverted" : reverts && "Revert";
  return [
    decision === "confirm" && h("span.badge.confirmed", null, icon("confirm"), "Confirmed"),
    decision === "reject" && h("span.badge.other", null, icon("close"), "Rejected"),
    fate && h("span.badge.outline", null, icon("revert"), fate),
    commit.status === "partial" && h("span.badge.unfinished", null, "Partial"),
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
