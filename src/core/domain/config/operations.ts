// The settings for running infrastructure from day to day: windows, schedules and notifications.
import * as z from "zod";
import { nextTime } from "../calendar.js";
import { NotifiedEvent } from "../notified-events.js";
import { Duration, TagQueryText } from "./values.js";

const MINUTE = 60_000;

function comesIn(cron: string, timezone: string): boolean {
  try {
    return nextTime(cron, timezone, 0) !== undefined;
  } catch {
    return false;
  }
}

const CronText = z
  .string()
  .transform((text) => text.trim().replace(/\s+/g, " "))
  .refine(
    (text) => text.split(" ").length === 5 && comesIn(text, "UTC"),
    "must be a cron expression of five fields, such as `0 9 * * 1-4`, for a date that exists",
  );

const TimeZone = z
  .string()
  .trim()
  .refine((name) => comesIn("0 0 * * *", name) && name !== "", "must be an IANA time zone, such as `Europe/Berlin`")
  .default("UTC")
  .describe("The time zone of the cron expressions, with its summer time.");

export const WindowEntry = z
  .strictObject({
    tag_query: TagQueryText.default("").describe("The stacks that it is for. By default, all."),
    allow: CronText.optional().describe("When a period begins in which applies may start. Outside all such, none may."),
    deny: CronText.optional().describe("When a period begins in which no apply may start. It overrules `allow`."),
    duration: Duration.refine(
      (milliseconds) => milliseconds > 0 && milliseconds % MINUTE === 0,
      "must be a whole number of minutes, above zero",
    ).describe("How long each period lasts."),
    timezone: TimeZone,
  })
  .refine(({ allow, deny }) => (allow === undefined) !== (deny === undefined), "must have either `allow` or `deny`");

export const Schedule = z
  .strictObject({
    tag_query: TagQueryText.refine(
      (text) => text.trim() !== "",
      "cannot be empty, which would destroy every stack",
    ).describe("The stacks that it parks."),
    down: CronText.describe("When they are destroyed."),
    up: CronText.describe("When they are restored."),
    timezone: TimeZone,
  })
  .refine(({ down, up }) => down !== up, "must have different times for `down` and `up`");
export type Schedule = z.infer<typeof Schedule>;

const StepVariable = z
  .string()
  .trim()
  .regex(/^[A-Za-z_]\w*$/, "must be the name of a variable, such as `SLACK_URL`, and not its value");

export const Receiver = z
  .strictObject({
    type: z.enum(["slack", "teams", "webhook"]).describe("The format of the messages."),
    url_env: StepVariable.describe("The variable of the action's step that has the address."),
    secret_env: StepVariable.optional().describe("For a `webhook`: the variable that has the secret to sign with."),
    events: z.array(NotifiedEvent).min(1).default(NotifiedEvent.options).describe("What it is told of."),
    tag_query: TagQueryText.default("").describe("The stacks that it is told of. By default, all."),
  })
  .refine(
    ({ type, secret_env }) => (type === "webhook") === (secret_env !== undefined),
    "must have `secret_env` if its type is `webhook`, and not otherwise",
  );
export type Receiver = z.infer<typeof Receiver>;
