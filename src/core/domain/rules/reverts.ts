// The branch of a revert that somebody asked for. planlock pushes it, so only its name says whose change it is.

export const revertBranch = (pull: number, asker: string): string => `planlock/revert-${pull}-for-${asker}`;

export function revertIn(branch: string): { pull: number; asker: string } | undefined {
  const [, pull, asker] = /^planlock\/revert-(\d+)-for-([\w-]+)$/.exec(branch) ?? [];
  return asker === undefined ? undefined : { pull: Number(pull), asker };
}

/** Whoever asked for a revert is its author, and so may not approve it. */
export const authorOf = ({ author, byBot, headRef }: { author: string; byBot: boolean; headRef: string }): string =>
  (byBot ? revertIn(headRef)?.asker : undefined) ?? author;
