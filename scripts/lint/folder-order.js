// An ESLint rule: a file imports only from its own folder, or from a folder that is listed below its own.
import { dirname, relative, resolve } from "node:path";

export const folderOrder = {
  meta: {
    schema: [{ type: "array", items: { type: "string" } }],
    messages: {
      unlisted: "Add the folder {{folder}} to FOLDERS in eslint.config.js, above the folders that it imports.",
      upward: "{{from}} may not import {{to}}, which is above it in FOLDERS in eslint.config.js.",
    },
  },
  create(context) {
    const [folders] = context.options;
    const folderOf = (path) => relative(context.cwd, dirname(path));
    const from = folderOf(context.filename);

    function check({ source }) {
      if (!source?.value?.startsWith(".")) return;
      const to = folderOf(resolve(dirname(context.filename), source.value));
      if (folders.includes(to) && folders.indexOf(to) < folders.indexOf(from))
        context.report({ node: source, messageId: "upward", data: { from, to } });
    }

    return {
      Program: (node) =>
        folders.includes(from) || context.report({ node, messageId: "unlisted", data: { folder: from } }),
      "ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration": check,
    };
  },
};
