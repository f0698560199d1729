// The threshold's slider and box.
import { cutoffs } from "./data.js";
import { byId } from "./dom.js";
import { change, isTypingIn, state } from "./state.js";

const ownCutoffs = new Set(Object.values(cutoffs).flatMap(Object.values));

export function setUpThreshold() {
  const [box, slider] = [byId("threshold"), byId("threshold-slider")];
  /** The threshold from before this typing, since 1.5 starts as a valid 1. */
  let before;
  box.onfocus = () => (before = state.threshold);
  box.oninput = () => {
    const threshold = parseThreshold(box.value);
    change({ threshold: threshold ?? before ?? state.threshold }, { typedIn: box });
    if (threshold === null) showNote("Not applied. Give 0 to 1, such as 0.5, or 50%.", true);
  };
  slider.oninput = () => change({ threshold: slider.value }, { typedIn: slider });
  byId("reset-threshold").onclick = () => {
    change({ threshold: "" });
    slider.focus();
  };
}

export function renderThreshold() {
  const isOwn = state.threshold === "";
  const [common] = ownCutoffs.size === 1 ? ownCutoffs : [];
  const forSecurity = Object.values(cutoffs)[0]?.security_fix ?? 0.5;
  if (!isTypingIn(byId("threshold"))) byId("threshold").value = state.threshold;
  byId("threshold").placeholder = common ?? "auto";
  byId("threshold-slider").value = isOwn ? forSecurity : state.threshold;
  byId("reset-threshold").hidden = isOwn;
  const own = common === undefined ? "The scan's own, by category" : "The scan's own cutoff";
  showNote(isOwn ? own : `As with --min-probability ${state.threshold}`, false);
}

/** `0.5`, `0,5` or `50%` as the state holds it; null if it is no probability. */
function parseThreshold(text) {
  const [, digits, sign] = /^\s*(\d*[.,]?\d*)\s*(%?)\s*$/.exec(text) ?? [];
  const value = Number(`0${digits}`.replace(",", ".")) / (sign ? 100 : 1);
  if (digits === "") return "";
  return value <= 1 ? String(value) : null;
}

function showNote(text, isError) {
  byId("threshold-note").textContent = text;
  byId("threshold-note").classList.toggle("error", isError);
  byId("threshold").setAttribute("aria-invalid", isError);
}
