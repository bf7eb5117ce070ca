import type { Git, Setting } from "./git.js";

/** How to reach a server and whom to trust, for every address or for one. Never `sslVerify`, and never a header. */
const KEYS =
  "^http\\.(.+\\.)?(proxy|proxyauthmethod|(proxy)?ssl(cainfo|cert|key)|ssl(capath|certtype|keytype|backend|version|cipherlist)|pinnedpubkey)$";

/** A company's proxy and certificates, from the machine's git configuration. `git` must be outside any repository. */
export async function networkSettingsOf(git: Git): Promise<Setting[]> {
  // It exits with 1 if there is none.
  const { stdout } = await git.attempt(["config", "-z", "--get-regexp", KEYS]);
  return [...stdout.toString().matchAll(/([^\0\n]+)\n([^\0]*)\0/g)].map(([, key = "", value = ""]) => [key, value]);
}
