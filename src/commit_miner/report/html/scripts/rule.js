// From packed scores to labels and Type. `scores.py` gives the packing and the rule's data.
import { categories, columnOf, commits, rule, types } from "./data.js";

const { reachesCutoff, bestChange, bestChangeAtCutoff } = rule.flags;
const SCORE_BITS = reachesCutoff - 1;
const CHANGE_COLUMNS = columnsIn("change");

/** A cell is a label if these bits of it exceed this floor. */
let [mask, floor] = [0, 0];

export function columnsIn(group) {
  return [...categories.keys()].filter((column) => categories[column].group === group);
}

/** Type each commit at a threshold, or with null at its own cutoffs. */
export function relabel(threshold) {
  const wanted =
    threshold === null ? [reachesCutoff, 0] : [SCORE_BITS, Math.round(threshold * rule.steps)];
  if (wanted[0] === mask && wanted[1] === floor) return;
  [mask, floor] = wanted;
  for (const commit of commits) commit.type = types.get(typeOf(commit));
}

export function hasLabel(commit, column) {
  return (commit.cells[column] & mask) > floor && commit.takesLabels;
}

/** A probability, rounded down to the grid; null where the category was not judged. */
export function scoreOf(commit, column) {
  const steps = commit.cells[column] & SCORE_BITS;
  return steps ? (steps - 1) / rule.steps : null;
}

/** The score behind the commit's Type. */
export function decidingScore(commit) {
  const id = commit.type.decidedBy;
  return id ? scoreOf(commit, columnOf.get(id)) : null;
}

/** Every judged category, likeliest first. */
export function scoresOf(commit) {
  return categories
    .map((category, column) => ({
      ...category,
      score: scoreOf(commit, column),
      isLabel: hasLabel(commit, column),
    }))
    .filter(({ score }) => score !== null)
    .sort((a, b) => b.score - a.score);
}

function typeOf(commit) {
  for (const { type, needs } of rule.ladder) {
    if (meets(commit, needs)) return type;
  }
  const flag = mask === reachesCutoff ? bestChangeAtCutoff : bestChange;
  for (const column of CHANGE_COLUMNS) {
    if (commit.cells[column] & flag && hasLabel(commit, column)) return categories[column].label;
  }
  return commit.bareType;
}

function meets(commit, needs) {
  for (const columns of needs) {
    if (!hasAny(commit, columns)) return false;
  }
  return true;
}

function hasAny(commit, columns) {
  for (let i = 0; i < columns.length; i++) {
    if (hasLabel(commit, columns[i])) return true;
  }
  return false;
}
