import { expect, test } from "@jest/globals";
import { lastTime, nextOpening } from "../../../src/core/domain/calendar.js";
import { endOfFreeze } from "../../../src/core/domain/rules/until.js";

const HOUR = 3_600_000;
const window = (effect, cron, hours, timezone = "Europe/Berlin") => ({
  effect,
  cron,
  duration: hours * HOUR,
  timezone,
});
const OFFICE = window("allow", "0 9 * * 1-5", 8);
const iso = (time) => time && `${new Date(time).toISOString().slice(0, 16)}Z`;

// Berlin's summer time lasts from 2027-03-28 at 02:00 to 2027-10-31 at 03:00.
test.each([
  ["the last minute in winter", [[OFFICE]], "2027-03-26T15:59Z", "2027-03-26T15:59Z"],
  ["the weekend on which summer time begins", [[OFFICE]], "2027-03-26T16:00Z", "2027-03-29T07:00Z"],
  ["the first minute in summer", [[OFFICE]], "2027-03-29T07:00Z", "2027-03-29T07:00Z"],
  ["an hour that was open in winter", [[OFFICE]], "2027-03-29T15:30Z", "2027-03-30T07:00Z"],
  ["the weekend on which it ends", [[OFFICE]], "2027-10-29T15:00Z", "2027-11-01T08:00Z"],
  ["a start that the change skips", [[window("allow", "30 2 * * *", 1)]], "2027-03-27T12:00Z", "2027-03-28T01:00Z"],
  ["inside such a period", [[window("allow", "30 2 * * *", 1)]], "2027-03-28T01:45Z", "2027-03-28T01:45Z"],
  ["a start that comes twice", [[window("deny", "30 2 * * *", 2)]], "2027-10-31T01:45Z", "2027-10-31T02:30Z"],
  ["a denial over the change", [[window("deny", "0 0 * * 6", 48)]], "2027-03-28T12:00Z", "2027-03-28T23:00Z"],
  ["outside a denial", [[window("deny", "0 0 * * 6", 48)]], "2027-03-26T12:00Z", "2027-03-26T12:00Z"],
  [
    "a denial inside an allowance",
    [[OFFICE, window("deny", "0 12 * * *", 1)]],
    "2027-01-04T11:10Z",
    "2027-01-04T12:00Z",
  ],
  ["either of two allowances", [[OFFICE, window("allow", "0 9 * * 6", 1)]], "2027-01-08T20:00Z", "2027-01-09T08:00Z"],
  [
    "both of two sets",
    [[OFFICE], [window("allow", "0 9 * * *", 8, "America/New_York")]],
    "2027-01-04T09:00Z",
    "2027-01-04T14:00Z",
  ],
  ["periods that overlap", [[window("deny", "0 9-11 * * *", 2, "UTC")]], "2027-01-04T09:30Z", "2027-01-04T13:00Z"],
  ["a denial without end", [[window("deny", "0 0 * * *", 48)]], "2027-01-04T09:00Z", undefined],
])("the next opening: %s", (_, sets, now, opens) => {
  expect(iso(nextOpening(sets, Date.parse(now)))).toBe(opens);
});

test.each([
  ["2027-03-29T04:00Z", "2027-03-29T04:00Z"],
  ["2027-03-29T03:59Z", "2027-03-22T05:00Z"],
])("at %s, Monday at 6 in Berlin last came at %s", (now, last) => {
  expect(iso(lastTime("0 6 * * 1", "Europe/Berlin", Date.parse(now)))).toBe(last);
});

const GIVEN = Date.parse("2027-01-04T09:00Z");

test.each([
  ["2h", "2027-01-04T11:00Z"],
  [" 1D 30m ", "2027-01-05T09:30Z"],
  ["2027-01-05", "2027-01-05T00:00Z"],
  ["2027-01-05T08:30", "2027-01-05T08:30Z"],
  ["2027-01-05 08:30 UTC", "2027-01-05T08:30Z"],
  ["2027-01-05t08:30z", "2027-01-05T08:30Z"],
  ["2027-01-05T08:30+01:00", "2027-01-05T07:30Z"],
])("a freeze until %j ends at %s", (text, end) => {
  expect(iso(endOfFreeze(text, GIVEN))).toBe(end);
});

test.each([
  ["2027-01-04", "not in the future"],
  ["0h", "not in the future"],
  ["monday", "neither"],
  ["2027-02-30", "neither"],
  ["05/01/2027", "neither"],
  ["2", "neither"],
  ["999999999y", "neither"],
])("a freeze until %j is refused", (text, cause) => {
  expect(() => endOfFreeze(text, GIVEN)).toThrow(cause);
});
