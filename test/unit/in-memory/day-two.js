// A team with `dev`, `prod` and a schedule for weekends. Each story begins on a Monday.
import * as code from "../../simulator/team/code.js";
import { dispatch, landed, serverStack } from "./steps.js";
import { config, planIdOn, server, stack } from "./story.js";

export const WEEKENDS = { tag_query: "env:dev", down: "0 20 * * 5", up: "0 6 * * 1" };
export const [FRIDAY, SATURDAY, MONDAY] = ["2027-01-08T20:00Z", "2027-01-09T12:00Z", "2027-01-11T06:00Z"];
export const dirs = { dev: { tags: ["env:dev"] }, net: { tags: ["env:dev"] } };
export const settings = (more) => config({ dirs, schedules: [WEEKENDS], ...more });
export const filesWith = (more) => ({ ...stack("dev"), ...stack("prod"), ...settings(more) });
export const files = filesWith();
export const NET = { ...serverStack("net"), "net/output.tf": code.output("out") };
export const READS_NET = { "dev/reads_net.tf": code.reader("reads_net", "net", "shared") };

export const both = (size) => ({ ...server("dev", size), ...server("prod", size) });
export const deploy = (world, more, command = "apply") => landed(world, { ...both("small"), ...more }, command);
export const status = async (world) => (await dispatch(world, "mira", "status")).summary;
export const approve = (world, issue) => world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
export const hotfix = (world, pull) => world.command(pull, "maya", "apply prod --break-glass --reason outage");

export async function start(world, text) {
  await dispatch(world, "mira", text);
  return world.issues.toSorted((a, b) => a.number - b.number).at(-1);
}

export async function open(world, edits) {
  const pull = world.openPull(edits, "ines");
  await world.settle();
  return pull;
}
