import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import * as z from "zod";
import { comment, either } from "../../domain/advice.js";
import { documentIn } from "../../domain/json-document.js";
import type { FingerprintKey, FingerprintKeys } from "../../domain/plan/fingerprint.js";
import { UserError } from "../../domain/user-error.js";

/** Format 2 compresses with Brotli before it encrypts. */
const SEALED_FORMAT = 2;
/** A plan has several copies of its state, which only a wide window finds. */
const COMPRESSION = { params: { [constants.BROTLI_PARAM_QUALITY]: 4, [constants.BROTLI_PARAM_LGWIN]: 24 } };
const SHORTEST_KEY = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The first line of a sealed file. It is readable, and authenticated with the rest. */
const Header = z.object({ planlock: z.literal("sealed"), format: z.number(), key: z.string(), holds: z.string() });

export type Holds = "plan" | "piece" | "state" | "outputs";

interface Key {
  id: string;
  sealing: Buffer;
  digesting: Buffer;
}

export const keysIn = (input: string): string[] => input.split(/[\s,]+/).filter(Boolean);

function derive(secret: string): Key {
  if (secret.length < SHORTEST_KEY) {
    throw new UserError(
      `An encryption key is shorter than ${SHORTEST_KEY} characters, or has a space or comma in it.`,
      "Make one with `openssl rand -base64 32`. Several keys go on separate lines.",
    );
  }
  const expand = (purpose: string) => Buffer.from(hkdfSync("sha256", secret, "planlock", purpose, 32));
  return { id: expand("id").toString("hex", 0, 4), sealing: expand("sealing"), digesting: expand("digesting") };
}

/** The one owner of the encryption keys. The first key seals, and any of them can unseal. */
export class Keyring {
  private constructor(private readonly keys: [Key, ...Key[]]) {}

  static from(input: string): Keyring | undefined {
    const [first, ...rest] = keysIn(input).map(derive);
    return first && new Keyring([first, ...rest]);
  }

  seal(holds: Holds, data: Uint8Array): Buffer {
    const [key] = this.keys;
    const header = Buffer.from(
      `${JSON.stringify({ planlock: "sealed", format: SEALED_FORMAT, key: key.id, holds })}\n`,
    );
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", key.sealing, nonce).setAAD(header);
    const compressed = brotliCompressSync(data, COMPRESSION);
    return Buffer.concat([header, nonce, cipher.update(compressed), cipher.final(), cipher.getAuthTag()]);
  }

  unseal(sealed: Buffer): { holds: string; data: Buffer } {
    const start = sealed.indexOf("\n") + 1;
    const { data: header } = Header.safeParse(documentIn(sealed.toString("utf8", 0, Math.min(start, 1024))));
    if (!header)
      throw new UserError(
        "This file was not sealed by planlock.",
        "Unzip the artifact, and use a `.sealed` file from it.",
      );
    if (header.format > SEALED_FORMAT) {
      throw new UserError(
        `This file was sealed in the newer format ${header.format}.`,
        "Use the version of planlock that sealed it.",
      );
    }
    const { sealing } = this.named(header.key);
    try {
      const nonce = sealed.subarray(start, start + NONCE_BYTES);
      const decipher = createDecipheriv("aes-256-gcm", sealing, nonce, { authTagLength: TAG_BYTES });
      decipher.setAAD(sealed.subarray(0, start)).setAuthTag(sealed.subarray(-TAG_BYTES));
      const data = Buffer.concat([decipher.update(sealed.subarray(start + NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      return { holds: header.holds, data: header.format === 1 ? data : brotliDecompressSync(data) };
    } catch (cause) {
      throw new UserError("The sealed file was altered or cut short.", "Get a whole copy, or make the plan again.", {
        cause,
      });
    }
  }

  fingerprintKey(id?: string): FingerprintKey {
    const key = id === undefined ? this.keys[0] : this.named(id);
    return { id: key.id, secret: key.digesting };
  }

  /** One for each key of the ring, with the key of that id first. */
  fingerprintKeys(id?: string): FingerprintKeys {
    const first = this.fingerprintKey(id);
    return [first, ...this.keys.flatMap((key) => (key.id === first.id ? [] : this.fingerprintKey(key.id)))];
  }

  /** A digest that names its key, and lets nobody without that key test guesses at the text. */
  digest(text: string, key = this.keys[0]): string {
    return `${key.id}:${createHmac("sha256", key.digesting).update(text).digest("hex")}`;
  }

  /** Undefined when the digest was made with a key that this ring lacks. */
  verifies(text: string, digest: string): boolean | undefined {
    const key = this.keys.find(({ id }) => digest.startsWith(`${id}:`));
    return key && this.digest(text, key) === digest;
  }

  private named(id: string): Key {
    const key = this.keys.find((key) => key.id === id);
    if (key) return key;
    throw new UserError(
      `The file was sealed with the key \`${id}\`, and the encryption key here is another (\`${this.keys[0].id}\`).`,
      either("Add the key that sealed it on a further line", comment("plan", { note: "to make the plan again" })),
    );
  }
}
