import { randomUUID } from "node:crypto";
import * as core from "@actions/core";
import type { Scrubber } from "../domain/scrubber.js";

/** The job's log. Nothing that passes through it can issue a workflow command. */
export class Log {
  constructor(private readonly scrubber: Scrubber) {}

  info(text: string): void {
    const scrubbed = this.scrubber.scrubOutgoing(text).trimEnd();
    // The runner obeys `##[command]` anywhere in a line, so no prefix or indent would defuse it.
    if (!/::|##\[/.test(scrubbed)) return core.info(scrubbed);
    const token = randomUUID();
    core.info(`::stop-commands::${token}\n${scrubbed}\n::${token}::`);
  }

  /** Ciphertext gives nothing away, and a secret that its base64 spells by chance must not be masked. */
  sealed(title: string, ciphertext: Buffer): void {
    this.info(title);
    core.info(ciphertext.toString("base64"));
  }

  warn(text: string): void {
    core.warning(this.scrubber.scrubOutgoing(text));
  }

  /** Prints a folded section in one go, so that those of stacks that run side by side do not interleave. */
  section(title: string, text: string): void {
    if (!text.trim()) return;
    core.startGroup(this.scrubber.scrubOutgoing(title).replaceAll("##[", "## ["));
    this.info(text);
    core.endGroup();
  }
}
