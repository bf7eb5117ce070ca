import type { Ruled } from "./ruled.js";
import { searchAmong } from "./search.js";
import type { Stack, Warning } from "./stack.js";

type Promotion = Pick<Stack, "promotedFrom" | "promotionUnmatched">;

/**
 * The environments that each stack is promoted from. A rule of the default branch is matched against the directories and
 * tags that the stacks have there, so it finds an environment under any new name.
 */
export function linkPromotions(stacks: Ruled[]): { byName: Map<string, Promotion>; warnings: Warning[] } {
  const asWritten = searchAmong(stacks.map(({ stack }) => stack));
  const asKnown = searchAmong(
    stacks.map(({ stack, continues: [known] }) => ({ ...(known?.stack ?? stack), name: stack.name })),
  );

  const byName = new Map<string, Promotion>();
  const warnings: Warning[] = [];
  for (const { stack, promoteFrom, continues, hasNewName } of stacks) {
    const { name, dir } = stack;
    const matches = continues.flatMap((known) =>
      known.promoteFrom ? [asKnown(known.promoteFrom, known.stack.dir)] : [],
    );
    if (promoteFrom && hasNewName) matches.push(asWritten(promoteFrom, dir));

    const promotedFrom = [...new Set(matches.flat().map((each) => each.name))].filter((each) => each !== name);
    const isUnmatched = matches.some((found) => found.length === 0);
    if (isUnmatched) warnings.push({ file: dir, message: `\`${name}\` is promoted from no stack.` });
    byName.set(name, { promotedFrom, ...(isUnmatched && { promotionUnmatched: true }) });
  }
  return { byName, warnings };
}
