import { randomUUID } from "node:crypto";
import { UserError } from "../../domain/user-error.js";
import type { Git } from "./git.js";
import { ALLOW_LEDGER, type Remote } from "./remote.js";

const IDENTITY = ["-c", "user.name=planlock", "-c", "user.email=planlock@invalid"];

/** Races two pushes from one parent on a ref beside the ledger's, and removes that ref again. */
export async function raceOn(git: Git, remote: Remote, ledgerRef: string): Promise<void> {
  const ref = `${ledgerRef}-doctor-${randomUUID().slice(0, 8)}`;
  const tree = await git.text(["mktree"], { input: "" });
  const commit = (...parent: string[]) =>
    git.text([...IDENTITY, "commit-tree", "--no-gpg-sign", "-m", randomUUID(), ...parent, tree]);
  const push = (source: string) =>
    git.attempt(["push", "-q", "--no-verify", "--", remote.url, `${source}:${ref}`], { env: remote.env });

  const root = await commit();
  const created = await push(root);
  if (created.code !== 0) {
    throw new UserError(
      `A ref beside \`${ledgerRef}\` could not be pushed: ${created.stderr.trim()}`,
      `${remote.ifDenied} ${ALLOW_LEDGER}`,
    );
  }
  try {
    const rivals = [await commit("-p", root), await commit("-p", root)];
    const won = (await Promise.all(rivals.map(push))).filter(({ code }) => code === 0).length;
    if (won !== 1)
      throw new UserError(
        `Of two racing pushes, ${won} landed, where exactly one must.`,
        "Run this again. If both land again, do not rely on planlock's locks here.",
      );
  } finally {
    await push("");
  }
}
