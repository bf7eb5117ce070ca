import type { Problem } from "../../domain/problem.js";
import type { Finding } from "../../domain/setup/diagnosis.js";
import { UserError } from "../../domain/user-error.js";

/** Runs one of the doctor's checks. A failure of any kind is a finding, and stops no other check. A check may return its problems, or `{ skipped }`. */
export async function examine(what: string, check: () => unknown): Promise<Finding> {
  try {
    const found = await check();
    if (Array.isArray(found)) return { what, problems: found as Problem[] };
    return { what, problems: [], skipped: (found as Pick<Finding, "skipped"> | undefined)?.skipped };
  } catch (error) {
    const remedy = error instanceof UserError ? error.remedy : "Run this again, and report it if it stays.";
    return { what, problems: [{ cause: error instanceof Error ? error.message : String(error), remedy }] };
  }
}
