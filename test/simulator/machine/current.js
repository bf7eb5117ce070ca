// The job whose code is running. One job runs at a time, so each stand-in for a part of its machine finds it here.
export const machine = {
  job: undefined,

  // The build puts these in the place of the globals of the same names.
  get env() {
    return this.job?.env ?? {};
  },
  get timeOrigin() {
    return this.job.startedAt;
  },
  now: () => machine.job?.world.clock.ms ?? 0,
  sinceStart: () => machine.now() - machine.timeOrigin,
  random: () => machine.job.random.bits() / 2 ** 32,
  onSignal: (_signal, listener) => machine.job.signalListeners.push(listener),
  setTimeout: (callback, ms) => void machine.job.sleep(ms).then(callback),
};
