/** One of `of` shares, counted from 1. */
export interface Shard {
  index: number;
  of: number;
}

/** Deals the stacks out by name, so shares differ by at most one and each gets its part of every folder. */
export const shareOf = <Named extends { name: string }>(stacks: Named[], { index, of }: Shard): Named[] =>
  stacks.toSorted((a, b) => (a.name < b.name ? -1 : 1)).filter((_, place) => place % of === index - 1);
