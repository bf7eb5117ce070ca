/** `Promise.all` that lets every part end before it throws, so that nothing goes on behind the caller's back. */
export async function allDone<Parts extends unknown[]>(
  ...parts: Parts
): Promise<{ [Index in keyof Parts]: Awaited<Parts[Index]> }> {
  await Promise.allSettled(parts);
  return Promise.all(parts);
}
