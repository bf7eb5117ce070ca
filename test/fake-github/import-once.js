/** Imports a costly module that holds nothing of any test. Under jest, the test files of a worker share it. */
export const importOnce = (specifier) => (globalThis.importOutsideJest ?? ((name) => import(name)))(String(specifier));
