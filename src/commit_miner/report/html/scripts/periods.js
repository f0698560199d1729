// The scan's dates cut into periods of one calendar unit, the finest that fits a chart.
import { commits } from "./data.js";
import { DAY } from "./query.js";

const MOST_PERIODS = 64;
const FIRST_MONDAY = 4 * DAY;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const yearName = (date) => String(date.getUTCFullYear());
const monthName = (date) => `${MONTHS[date.getUTCMonth()]} ${yearName(date)}`;
const dayName = (date) => `${date.getUTCDate()} ${monthName(date)}`;
const quarterName = (date) => `Q${date.getUTCMonth() / 3 + 1} ${yearName(date)}`;

const UNITS = [
  inDays("day", 1),
  inDays("week", 7),
  inMonths("month", 1, monthName),
  inMonths("quarter", 3, quarterName),
  inMonths("year", 12, yearName),
  inMonths("two centuries", 2400, yearName),
];

const dated = commits.filter(({ time }) => time !== null);
export const firstTime = dated.reduce((least, { time }) => Math.min(least, time), Infinity);
export const lastTime = dated.reduce((most, { time }) => Math.max(most, time), -Infinity);
export const unit = UNITS.find(({ of }) => of(lastTime) - of(firstTime) < MOST_PERIODS) ?? UNITS[0];

/** Each has a `name`, and a `start` and `end` in seconds. */
export const periods = Array.from(
  { length: dated.length && unit.of(lastTime) - unit.of(firstTime) + 1 },
  (_, index) => {
    const [start, end] = [0, 1].map((step) => unit.start(unit.of(firstTime) + index + step));
    return { start, end, name: unit.describe(new Date(start * 1000)) };
  },
);

/** Each commit's index in `periods`, by position; -1 if it has no date. */
export const periodOf = new Int8Array(commits.length).fill(-1);
const firstPeriod = unit.of(firstTime);
for (const { position, time } of dated) periodOf[position] = unit.of(time) - firstPeriod;

function inDays(name, days) {
  return {
    name,
    describe: dayName,
    of: (time) => Math.floor((time - FIRST_MONDAY) / (days * DAY)),
    start: (index) => FIRST_MONDAY + index * days * DAY,
  };
}

function inMonths(name, months, describe) {
  return {
    name,
    describe,
    of(time) {
      const date = new Date(time * 1000);
      return Math.floor((date.getUTCFullYear() * 12 + date.getUTCMonth()) / months);
    },
    start: (index) => Date.UTC(2000, index * months - 2000 * 12) / 1000,
  };
}
