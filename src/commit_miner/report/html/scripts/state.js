// What the reader has chosen. It lives in the address, so links, reloads and Back all keep it.

export const NO_FILTERS = { q: "", category: "", verdict: "", repo: "", since: "", until: "" };
const BLANK = { view: "", ...NO_FILTERS, threshold: "", sort: "", page: "", commit: "" };

/** Every value is a string, and empty by default. */
export const state = { ...BLANK };
let follower;

/** Call `listener` now and after each change. It may correct values that make no sense. */
export function followState(listener) {
  follower = listener;
  addEventListener("popstate", readAddress);
  readAddress();
}

/** With `quietly`, the change adds no step to the browser's history. */
export function change(changes, { quietly = false } = {}) {
  Object.assign(state, after(changes));
  follower();
  const address = linkTo({});
  if (address !== location.hash) history[quietly ? "replaceState" : "pushState"](null, "", address);
}

export function linkTo(changes) {
  return `#${new URLSearchParams(Object.entries(after(changes)).filter(([, value]) => value))}`;
}

/** All of the state that decides which commits are listed, and in what order. */
export function queryKey() {
  return JSON.stringify({ ...state, page: "", commit: "" });
}

function after(changes) {
  const isNewList = Object.keys(changes).some((name) => name !== "commit" && name !== "page");
  return { ...state, ...(isNewList && { page: "" }), ...changes };
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name in BLANK) state[name] = given.get(name) ?? "";
  follower();
}
