import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("../../fixtures/formats/", import.meta.url);

export const stored = (path) => readFileSync(new URL(path, FOLDER));

/** Every version's files of one sort, as scripts/record-formats.js wrote them. */
export const storedAs = (pattern) =>
  readdirSync(FOLDER, { recursive: true })
    .filter((path) => pattern.test(path))
    .sort();
