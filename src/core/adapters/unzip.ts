import { unzipSync } from "fflate";

/** The `wanted` files of a zip, by name. The others are not inflated, and nothing is copied twice. */
export function unzip(zip: Uint8Array, wanted: (name: string) => boolean): Record<string, Buffer> {
  const files = Object.entries(unzipSync(zip, { filter: ({ name }) => wanted(name) }));
  return Object.fromEntries(
    files.map(([name, data]) => [name, Buffer.from(data.buffer, data.byteOffset, data.length)]),
  );
}
