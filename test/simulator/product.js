import { pathToFileURL } from "node:url";

/** Loads the bundle that `buildProduct` made. `source` is its checkout, which has the actions and the example workflows. */
export async function loadProduct(bundle, source) {
  const product = await import(pathToFileURL(bundle).href);
  // Loading WebAssembly takes real time, which a job must never wait for.
  await product.loadHclParser();
  return { ...product, source };
}
