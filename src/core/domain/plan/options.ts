import * as z from "zod";
import { REFRESH_ONLY } from "./drift.js";

/** What a command asked of a plan. `replace` and `target` list addresses. */
export const AskedOptions = z.object({
  replace: z.array(z.string()).optional(),
  target: z.array(z.string()).optional(),
  refreshOnly: z.boolean().optional(),
});
export type AskedOptions = z.infer<typeof AskedOptions>;

/** The options as the engine takes them. A plan's fingerprint covers them, so their order must stay. */
export const flagsOf = ({ replace = [], target = [], refreshOnly }: AskedOptions = {}): string[] => [
  ...replace.map((address) => `-replace=${address}`),
  ...target.map((address) => `-target=${address}`),
  ...(refreshOnly ? [REFRESH_ONLY] : []),
];

/** All that some options ask for together. Undefined if that is nothing. */
export function combined(all: (AskedOptions | undefined)[]): AskedOptions | undefined {
  const addresses = (field: "replace" | "target") => {
    const found = all.flatMap((options) => options?.[field] ?? []);
    return found.length > 0 ? found : undefined;
  };
  const refreshOnly = all.some((options) => options?.refreshOnly) || undefined;
  const options = { replace: addresses("replace"), target: addresses("target"), refreshOnly };
  return Object.values(options).some(Boolean) ? options : undefined;
}
