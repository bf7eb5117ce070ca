import { isAboutWrites, topicIn } from "../../domain/ledger/outside-issues.js";
import type { GivenCommand } from "../../domain/rules/request.js";
import type { Ports } from "../ports.js";
import { unlessIssuesOff } from "../sync/threads.js";

/**
 * The states that are reported on the issue where a command was given. A name there means one of them, even if a stack
 * has had that name for another state since, or their workflow is gone. Undefined anywhere but on such an issue.
 */
export async function statesReportedAt(
  s: Ports<"issues" | "ledger">,
  { pull, thread }: GivenCommand["request"],
): Promise<{ key: string; stack: string }[] | undefined> {
  if (pull !== undefined || thread === undefined) return undefined;
  const issue = (await s.issues.list().catch(unlessIssuesOff))?.find(({ number }) => number === thread);
  if (!issue || !isAboutWrites(issue.marker)) return undefined;
  return Object.entries((await s.ledger.current()).states).flatMap(([key, { contents }]) =>
    contents?.topic === topicIn(issue.marker) ? { key, stack: contents.stack } : [],
  );
}
