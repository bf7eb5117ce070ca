// An ESLint rule: a function takes only the ports that it reads, or that it passes on to a function which takes them.

export const usedPorts = {
  meta: {
    schema: [],
    messages: { unused: "This function does not use {{names}}. Name only the ports that it needs." },
  },
  create({ sourceCode, report }) {
    const { program, esTreeNodeToTSNodeMap } = sourceCode.parserServices;
    const checker = program.getTypeChecker();
    const namesIn = (type) => type?.getProperties().map(({ name }) => name) ?? [];
    const keysOf = (pattern) => pattern.properties.map(({ key }) => key?.name);

    /** The ports that one mention of the parameter stands for. */
    function usedAt(node) {
      const { parent } = node;
      if (parent.type === "MemberExpression") return [parent.property.name];
      if (parent.type === "VariableDeclarator" && parent.id.type === "ObjectPattern") return keysOf(parent.id);
      const passed = parent.type === "SpreadElement" ? parent.parent : node;
      return namesIn(checker.getContextualType(esTreeNodeToTSNodeMap.get(passed)));
    }

    return {
      ":function"(node) {
        const [first] = node.params;
        const type = first?.typeAnnotation?.typeAnnotation;
        if (!type || !/^\w*Ports\b/.test(sourceCode.getText(type))) return;

        const { references = [] } = sourceCode.getDeclaredVariables(node).find(({ name }) => name === first.name) ?? {};
        const used = first.type === "ObjectPattern" ? keysOf(first) : references.flatMap((it) => usedAt(it.identifier));
        const unused = namesIn(checker.getTypeFromTypeNode(esTreeNodeToTSNodeMap.get(type))).filter(
          (name) => !used.includes(name),
        );
        if (unused.length > 0) report({ node: type, messageId: "unused", data: { names: unused.join(", ") } });
      },
    };
  },
};
