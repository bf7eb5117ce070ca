const MINUTE = 60_000;
const PATIENCE = 10;

/**
 * Gives what `work` gives, unless `progress()` stays the same for ten minutes. A limit on a story's whole length would
 * fail it on a busy machine. This one ends only a story that hangs.
 */
export async function unlessStalled(progress, work) {
  let timer;
  const stalled = new Promise((_resolve, reject) => {
    let [seen, idle] = [progress(), 0];
    timer = setInterval(() => {
      const now = progress();
      [seen, idle] = [now, now === seen ? idle + 1 : 0];
      if (idle === PATIENCE) reject(new Error(`Nothing has happened in the world for ${PATIENCE} minutes.`));
    }, MINUTE);
  });
  try {
    return await Promise.race([work, stalled]);
  } finally {
    clearInterval(timer);
  }
}
