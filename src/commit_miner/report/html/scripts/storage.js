// What survives a reload. Where the browser refuses to store, values last until the page closes.

const PREFIX = "commit-miner:";
const unsaved = new Map();

export function recall(name) {
  if (unsaved.has(name)) return unsaved.get(name);
  try {
    return JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

/** Store a value, or forget it if it is null. Returns whether that will outlast the page. */
export function remember(name, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, JSON.stringify(value));
    unsaved.delete(name);
    return true;
  } catch {
    unsaved.set(name, value);
    return false;
  }
}

export function rememberedNames() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return [...keys.map((key) => key.slice(PREFIX.length)), ...unsaved.keys()];
  } catch {
    return [...unsaved.keys()];
  }
}
