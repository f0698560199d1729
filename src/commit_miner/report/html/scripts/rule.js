// From packed scores to labels and Type. `scores.py` gives the packing and the rule's data.
import { categories, columnOf, commits, rule, types } from "./data.js";

const { reachesCutoff, bestChange, bestChangeAtCutoff } = rule.flags;
const SCORE_BITS = reachesCutoff - 1;
const CHANGE_COLUMNS = columnsIn("change");

/** The threshold in steps of the grid, or null for each scorer's own cutoffs. */
let level;

export function columnsIn(group) {
  return [...categories.keys()].filter((column) => categories[column].group === group);
}

export function relabel(threshold) {
  const wanted = threshold === null ? null : Math.round(threshold * rule.steps);
  if (wanted === level) return;
  level = wanted;
  for (const commit of commits) commit.type = types.get(typeOf(commit));
}

export function hasLabel(commit, column) {
  const cell = commit.cells[column];
  const reaches = level === null ? (cell & reachesCutoff) > 0 : (cell & SCORE_BITS) > level;
  return reaches && commit.takesLabels;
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
  const flag = level === null ? bestChangeAtCutoff : bestChange;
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
