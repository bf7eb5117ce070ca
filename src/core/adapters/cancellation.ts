/**
 * A cancelled job gets SIGINT, then SIGTERM. Both become one abort, and neither ends this process: a second signal
 * would make the engine drop the object that it is creating, and the result has still to be recorded.
 */
export function watchForCancellation(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => controller.abort());
  return controller.signal;
}
