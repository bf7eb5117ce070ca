/** A value that was read longer ago is read again. */
const FRESH_FOR = 10_000;

/** Lets a read that a run is sure to need share its round trip with others. Each such value is used once. */
export class ReadAhead<Key, Value> {
  private readonly early = new Map<Key, { value: Promise<Value>; at: number }>();

  constructor(private readonly read: (key: Key) => Promise<Value>) {}

  /** A failure is left for `get` to throw. */
  async start(key: Key): Promise<void> {
    const value = this.read(key);
    this.early.set(key, { value, at: Date.now() });
    await Promise.allSettled([value]);
  }

  get(key: Key): Promise<Value> {
    const early = this.early.get(key);
    this.early.delete(key);
    return early && Date.now() - early.at < FRESH_FOR ? early.value : this.read(key);
  }
}
