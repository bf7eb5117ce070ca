// The `check` blocks that fail. The engines only warn of them, and end the plan as a success.
import * as z from "zod";
import { documentIn } from "../json-document.js";
import type { Scrubber } from "../scrubber.js";
import { scrubAddress } from "./json/changes.js";
import { PlanFormat } from "./json/format.js";
import type { Plan } from "./json/parse.js";

const MOST_CHECKS = 200;

export const FailedCheck = z.object({ address: z.string(), messages: z.array(z.string()) });
export type FailedCheck = z.infer<typeof FailedCheck>;

/** `unknown` waits for the apply. `error` is a check that could not be judged, which must not pass for one that holds. */
const hasFailed = ({ status }: { status: string }): boolean => status !== "pass" && status !== "unknown";

/** `scrubber` must know the plan's own secrets: a message is a template, and can quote any value. */
export function failedChecks({ checks }: Pick<Plan, "checks">, scrubber: Scrubber): FailedCheck[] {
  return checks
    .filter(hasFailed)
    .flatMap((check) => {
      const instances = check.instances.filter(hasFailed);
      return instances.length > 0 ? instances : { ...check, problems: [] };
    })
    .slice(0, MOST_CHECKS)
    .map(({ address, problems }) => ({
      address: scrubAddress(address.to_display, scrubber),
      messages: problems.map(({ message }) => scrubber.scrub(message).trim()).filter(Boolean),
    }));
}

/** Whether the plan has `check` blocks. Conditions do not count, since their failure stops the apply. */
export const hasCheckBlocks = ({ checks }: Plan): boolean =>
  checks.some(({ address }) => /(^|\.)check\.[^.]+$/.test(address.to_display));

/** The checks that an apply has left failing. `json` is the state as `show -json` gives it. */
export function failedChecksInState(json: string, scrubber: Scrubber): FailedCheck[] {
  const { data } = PlanFormat.pick({ checks: true }).safeParse(documentIn(json));
  return data ? failedChecks(data, scrubber) : [];
}
