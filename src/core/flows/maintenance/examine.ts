import type { Problem } from "../../domain/problem.js";
import type { Finding } from "../../domain/setup/diagnosis.js";
import { UserError } from "../../domain/user-error.js";

/** Runs one of the doctor's checks. A failure of any kind is a finding, and stops no other check. */
export async function examine(what: string, check: () => unknown): Promise<Finding> {
  try {
    const problems = await check();
    return { what, problems: Array.isArray(problems) ? (problems as Problem[]) : [] };
  } catch (error) {
    const remedy = error instanceof UserError ? error.remedy : "Run this again, and report it if it stays.";
    return { what, problems: [{ cause: error instanceof Error ? error.message : String(error), remedy }] };
  }
}
