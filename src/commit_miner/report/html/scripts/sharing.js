// An address carries filters, but not the verdicts in its sender's browser. Say so to its reader.
import { byId, fill } from "./dom.js";
import { notice } from "./parts.js";
import { state } from "./state.js";
import { recall, remember } from "./storage.js";
import { ownCount } from "./verdicts.js";

export function warnOfForeignLink() {
  if (!state.from || state.from === recall("browser")) return;
  fill(
    byId("link-notice"),
    notice(
      "review",
      "alert",
      "This link came from a browser that holds verdicts of its own, so its sender may see other " +
        "commits. Ask for their verdict file, import it, and export again.",
    ),
  );
}

/** What `state.from` should be: a random mark of this browser, once it holds verdicts. */
export function browserMark() {
  if (!ownCount()) return "";
  if (!recall("browser")) remember("browser", Math.random().toString(36).slice(2, 8));
  return recall("browser");
}
