/** The bundler copies the file, and gives its path from the chunk that imports it. */
declare module "*.wasm" {
  const path: string;
  export default path;
}
