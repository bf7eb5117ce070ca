import * as z from "zod";
import { documentIn } from "../json-document.js";
import type { Scrubber } from "../scrubber.js";
import { leavesOf, type Value } from "./json/values.js";

const Outputs = z.record(z.string(), z.object({ sensitive: z.boolean(), value: z.custom<Value>() }));

/**
 * The outputs that may be shown, from `output -json`. An output that is not marked sensitive may still repeat one that
 * is.
 */
export function shownOutputs(json: string, known: Scrubber): [name: string, value: string][] {
  const outputs = Object.entries(Outputs.safeParse(documentIn(json)).data ?? {});
  const secrets = outputs.flatMap(([, { sensitive, value }]) => (sensitive ? leavesOf(value) : []));
  const scrubber = known.with(secrets.filter((leaf) => typeof leaf === "string"));
  return outputs
    .filter(([, { sensitive }]) => !sensitive)
    .map(([name, { value }]) => [name, scrubber.scrub(typeof value === "string" ? value : JSON.stringify(value))]);
}
