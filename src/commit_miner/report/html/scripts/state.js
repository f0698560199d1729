// What the reader has chosen. It lives in the address, so links, reloads and Back all keep it.

const blank = (...names) => Object.fromEntries(names.map((name) => [name, ""]));

export const NO_FILTERS = blank("q", "category", "verdict", "advisory", "repo", "since", "until");
/** `from` marks the browser whose own verdicts shaped the list. */
const BLANK = { view: "", ...NO_FILTERS, ...blank("threshold", "sort", "page", "commit", "from") };

/** Every value is a string, and empty by default. */
export const state = { ...BLANK };
let follower;
/** The field whose typing made the latest step in the browser's history. */
let lastTypedIn;
/** The field whose typing is being followed right now. */
let typingIn;

/** Call `listener` now and after each change. It may correct values that make no sense. */
export function followState(listener) {
  follower = listener;
  addEventListener("popstate", readAddress);
  readAddress();
}

/**
 * A change is a step in the browser's history, unless it is made `quietly`.
 * All that is `typedIn` one field at a go is one step.
 */
export function change(changes, { quietly = false, typedIn } = {}) {
  Object.assign(state, after(changes));
  typingIn = typedIn;
  follower();
  typingIn = undefined;
  const address = linkTo({});
  if (address === location.hash) return;
  const isSameStep = quietly || (typedIn && typedIn === lastTypedIn);
  history[isSameStep ? "replaceState" : "pushState"](null, "", address);
  lastTypedIn = typedIn;
}

/** If so, writing to the field would undo a half-typed number or date. */
export function isTypingIn(field) {
  return field === typingIn;
}

export function endTyping() {
  lastTypedIn = undefined;
}

export function isFiltered() {
  return Object.keys(NO_FILTERS).some((name) => state[name]);
}

export function linkTo(changes) {
  return `#${new URLSearchParams(Object.entries(after(changes)).filter(([, value]) => value))}`;
}

/** All of the state that decides which commits are listed, and in what order. */
export function queryKey() {
  return JSON.stringify({ ...state, page: "", commit: "", from: "" });
}

function after(changes) {
  const isNewList = Object.keys(changes).some((name) => !["commit", "page", "from"].includes(name));
  return { ...state, ...(isNewList && { page: "" }), ...changes };
}

function readAddress() {
  endTyping();
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name in BLANK) state[name] = given.get(name) ?? "";
  follower();
}
