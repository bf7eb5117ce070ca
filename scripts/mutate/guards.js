// Finds the safeguards in a file's syntax tree, and compiles a mutant of each in behind a switch.
import ts from "typescript";

const { AmpersandAmpersandToken: AND, BarBarToken: OR, ExclamationToken: NOT } = ts.SyntaxKind;

const JUMPS = [ts.isReturnStatement, ts.isThrowStatement, ts.isContinueStatement, ts.isBreakStatement];
const NOTES_A_REFUSAL = /^(refusals|discounted|reasons)\.(push|unshift)\(/;

const isChain = (node) => ts.isBinaryExpression(node) && [AND, OR].includes(node.operatorToken.kind);
/** In `found && { kind: "refused" }`, the last operand is what is returned, and no condition. */
const isValue = (node) =>
  ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node) || ts.isStringLiteral(node);
const bare = (node) => (ts.isParenthesizedExpression(node) ? bare(node.expression) : node);
const oneLine = (node) => node.getText().replace(/\s+/g, " ");

const stops = (statement) =>
  ts.isBlock(statement)
    ? statement.statements.some(stops)
    : JUMPS.some((is) => is(statement)) || NOTES_A_REFUSAL.test(statement.getText());

const descendantsOf = (node) => [node, ...node.getChildren().flatMap(descendantsOf)];

/** The value of the `const` that a name stands for, if the same file declares it. */
function valueOf(name) {
  for (let scope = name.parent; scope; scope = scope.parent) {
    const declarations = (scope.statements ?? []).flatMap((each) => each.declarationList?.declarations ?? []);
    const found = declarations.find((each) => each.name.getText() === name.text);
    if (found) return found.initializer;
  }
  return undefined;
}

/** The name of the function, or other declaration at the top of the file, that a node is in. */
function ownerOf(node) {
  if (!ts.isSourceFile(node.parent)) return ownerOf(node.parent);
  return (node.declarationList?.declarations[0] ?? node).name?.getText() ?? "";
}

/** Each expression to mutate, with the truth values that it is forced to. */
function forcedIn(file) {
  const forced = new Map();
  const force = (node, value) => forced.set(bare(node), new Set(forced.get(bare(node))).add(value));

  // An operand is dropped by giving it the value that leaves the result to the others.
  function dropOperands(condition) {
    const node = bare(condition);
    const named = ts.isIdentifier(node) && valueOf(node);
    if (named) dropOperands(named);
    if (ts.isPrefixUnaryExpression(node) && node.operator === NOT) dropOperands(node.operand);
    if (!isChain(node)) return;
    for (const operand of [node.left, node.right].map(bare)) {
      const isSameChain = isChain(operand) && operand.operatorToken.kind === node.operatorToken.kind;
      if (!isSameChain && !isValue(operand)) force(operand, node.operatorToken.kind === AND);
      dropOperands(operand);
    }
  }

  // A `?:` that is returned is an early return, and either of its sides may be the refusal.
  function mutateResult(result) {
    const node = bare(result);
    if (!ts.isConditionalExpression(node)) return dropOperands(node);
    for (const value of [false, true]) force(node.condition, value);
    dropOperands(node.condition);
    for (const side of [node.whenTrue, node.whenFalse]) mutateResult(side);
  }

  for (const node of descendantsOf(file)) {
    if (ts.isIfStatement(node) && stops(node.thenStatement)) {
      force(node.expression, false);
      dropOperands(node.expression);
    }
    if (ts.isReturnStatement(node) && node.expression) mutateResult(node.expression);
    if (ts.isArrowFunction(node) && !ts.isBlock(node.body)) mutateResult(node.body);
    if (ts.isVariableDeclaration(node) && node.type?.getText() === "Refusal[]" && node.initializer)
      mutateResult(node.initializer);
  }
  return forced;
}

/** Returns a file's mutants, and its text with each of their expressions passed through `mutation.guard`. */
export function instrument(path, source) {
  const file = ts.createSourceFile(path, source, ts.ScriptTarget.Latest, true);
  const forced = forcedIn(file);
  const mutants = [];

  function print(node) {
    let [text, at] = ["", node.getStart()];
    node.forEachChild((child) => {
      text += source.slice(at, child.getStart()) + print(child);
      at = child.end;
    });
    text += source.slice(at, node.end);

    for (const value of forced.get(node) ?? []) {
      const id = `${path}:${node.getStart()}-${node.end}:${value}`;
      const line = file.getLineAndCharacterOfPosition(node.getStart()).line + 1;
      mutants.push({ id, file: path, line, within: ownerOf(node), code: oneLine(node), becomes: String(value) });
      text = `mutation.guard(${JSON.stringify(id)}, ${value}, ${text})`;
    }
    return text;
  }

  const text = print(file);
  return { mutants, text };
}
