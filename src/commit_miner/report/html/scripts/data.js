// The scan: its commits in history order, and their details and diffs on demand.
import { blocksOf, unpack } from "./blocks.js";

const [about, rowBatches, scoreBatches] = await Promise.all([
  unpack(blocksOf("about")[0]).json(),
  Promise.all(blocksOf("rows").map((block) => unpack(block).json())),
  Promise.all(blocksOf("scores").map((block) => unpack(block).arrayBuffer())),
]);

export const { scan, sources, categories, cutoffs, rule, unsafe, version } = about;
export const types = new Map(about.types.map((type) => [type.name, type]));
export const columnOf = new Map(categories.map(({ id }, column) => [id, column]));
export const commits = rowBatches.flat();
export const bySha = new Map();

rowBatches.forEach((rows, batch) => {
  const cells = new Uint16Array(scoreBatches[batch]);
  rows.forEach((commit, row) => {
    commit.position = bySha.size;
    commit.cells = cells.subarray(row * categories.length, (row + 1) * categories.length);
    commit.takesLabels = types.get(commit.bareType).takesLabels;
    commit.type = null;
    bySha.set(commit.sha, commit);
  });
});

export function subjectOf(commit) {
  if (commit.status === "pending" && !commit.message) return "Awaiting review";
  return commit.notes?.headline || commit.message.split("\n", 1)[0] || "(no message)";
}

/** The forge's page for a commit of the same repository, if the forge is known. */
export function forgeLink(commit, sha = commit.sha) {
  const { commitUrl } = sources[commit.sources[0]];
  return commitUrl && commitUrl + sha;
}

export function pathsOf(commit) {
  return commit.paths ? commit.paths.split("\0") : [];
}

export async function detailsOf(commit) {
  const size = rowBatches[0].length;
  const batch = await unpack(blocksOf("details")[Math.floor(commit.position / size)]).json();
  const [[changed, read, inFinal], ranking, reasons, rest] = batch[commit.position % size];
  const files = pathsOf(commit).map((path, index) => {
    const [role, change, added, removed, leftOut, oldPath] = rest[index];
    return { path, role, change, added, removed, leftOut, oldPath };
  });
  return { changed, read, inFinal, ranking, reasons, files };
}

/** The commit's diff as `diffs.py` writes it, or null if the report had no room for it. */
export async function diffOf(commit) {
  const [block] = blocksOf("diffs", `[data-commits~="${commit.position}"]`);
  return block ? (await unpack(block).json())[commit.position] : null;
}
