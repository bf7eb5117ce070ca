export default "../../../../node_modules/web-tree-sitter/web-tree-sitter.wasm";
