// The product, built once for a test file to run in the simulator's world.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "@jest/globals";
import { buildProduct } from "../../simulator/build.js";
import { loadProduct } from "../../simulator/product.js";

const source = fileURLToPath(new URL("../../..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "planlock-scripted-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
export const product = await loadProduct(await buildProduct(folder, { source }), source);
