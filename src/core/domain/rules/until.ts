import * as z from "zod";
import { Duration } from "../config/values.js";
import { quote } from "../text/quoting.js";
import { Mistyped } from "../user-error.js";

const WEEK = 7 * 24 * 3_600_000;

const Moment = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);

/** A date or a time as people write it, or `NaN`. A time without an offset is UTC. */
export function momentIn(text: string): number {
  const written = text
    .trim()
    .toUpperCase()
    .replace(/ ?UTC$/, "")
    .replace(/(?<=\d) +(?=\d)/, "T");
  const withSeconds = written.replace(/T\d\d:\d\d(?!:)/, "$&:00");
  const moment = Moment.safeParse(withSeconds).data?.replace(/T[\d:.]+$/, "$&Z");
  return Date.parse(moment ?? "");
}

/** The end of a freeze, from a duration that starts at `given`, or from a date. */
export function endOfFreeze(text: string, given: number): number {
  const end = momentIn(text) || given + (Duration.safeParse(text).data ?? NaN);
  if (end > given && !Number.isNaN(new Date(end).getTime())) return end;
  const day = new Date(given + WEEK).toISOString().slice(0, 10);
  throw new Mistyped(
    `${quote(text)} is ${end <= given ? "not in the future" : "neither a duration nor a date"}, so nothing was frozen.`,
    `Give \`--until\` a duration such as \`2h\`, a date such as \`${day}\`, or a time such as \`${day}T09:00+01:00\`.`,
  );
}
