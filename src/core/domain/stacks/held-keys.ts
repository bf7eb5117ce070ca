import type { Layout, Stack } from "./stack.js";

/** Tells states apart even while their stacks share a lock. */
export const ownKeyOf = ({ keys, lockKey }: Stack): string => keys?.own ?? lockKey;

/**
 * A lock that an earlier release took must go on keeping others out, so a stack stays under its plain key (from the
 * backend's address alone) for as long as that key is held. `heldFor` gives the names of the stacks that a key is held
 * for, and nothing for a free key.
 */
export function underHeldKeys(layout: Layout, heldFor: (key: string) => string[] | undefined): Layout {
  const current = new Set(layout.stacks.map(ownKeyOf));
  const rekey = (stack: Stack): Stack => {
    if (!stack.keys || heldFor(stack.keys.own)) return stack;
    const { plain } = stack.keys;
    const names = heldFor(plain);
    // A plain key that is also some stack's own key may be held for that stack alone.
    return names && (names.includes(stack.name) || !current.has(plain)) ? { ...stack, lockKey: plain } : stack;
  };
  return { ...layout, stacks: layout.stacks.map(rekey), excluded: layout.excluded.map(rekey) };
}
