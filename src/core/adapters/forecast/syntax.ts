// Finds blocks and references in a file of HCL, and edits its text around them.
import type { Node } from "../hcl/grammar.js";

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** A name and the attributes that follow it, each with the place where it ends. */
export interface Traversal {
  start: number;
  steps: { name: string; end: number }[];
  /** The nodes around it, from the top-level block or attribute inwards. */
  around: Node[];
}

export class HclFile {
  constructor(
    readonly text: string,
    readonly root: Node,
  ) {}

  textOf({ start, end }: Node): string {
    return this.text.slice(start, end);
  }

  /** The attributes and blocks of a block, or of the file. */
  bodyOf(parent = this.root): Node[] {
    return parent.children.find(({ type }) => type === "body")?.children ?? [];
  }

  /** An attribute's name, or a block's type and labels. */
  headerOf({ type, children }: Node): string[] {
    const words = type === "attribute" ? children.slice(0, 1) : children.filter((child) => child.type !== "body");
    return words.map((word) => this.textOf(word).replaceAll('"', ""));
  }

  /** The attributes or blocks whose header begins with these words. */
  find(header: string[], parent?: Node): Node[] {
    return this.bodyOf(parent).filter((node) => {
      const words = this.headerOf(node);
      return header.every((word, index) => words[index] === word);
    });
  }

  /** Where an attribute's value stands. */
  valueIn({ children, end }: Node): Pick<Node, "start" | "end"> {
    return { start: children[1]?.start ?? end, end };
  }

  traversals(): Traversal[] {
    const found: Traversal[] = [];
    const visit = (parent: Node, around: Node[]) =>
      parent.children.forEach((node, index) => {
        if (node.type !== "variable_expr") return visit(node, [...around, node]);
        const steps = [{ name: this.textOf(node), end: node.end }];
        for (const next of parent.children.slice(index + 1)) {
          const [, attribute, key] = /^(?:\.\s*([^\s\d*]\S*)|\[\s*"([^"\\$%]*)"\s*\])$/.exec(this.textOf(next)) ?? [];
          const name = attribute ?? key;
          if (name === undefined || (next.type !== "get_attr" && next.type !== "index")) break;
          steps.push({ name, end: next.end });
        }
        found.push({ start: node.start, steps, around });
      });
    for (const top of this.bodyOf()) visit(top, [top]);
    return found;
  }

  /** The text of a node, or of the file, after the edits that lie in it. An edit within another is dropped. */
  edited(edits: Edit[], { start, end }: Pick<Node, "start" | "end"> = { start: 0, end: this.text.length }): string {
    let [text, at] = ["", start];
    for (const edit of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
      if (edit.start < at || edit.end > end) continue;
      text += this.text.slice(at, edit.start) + edit.text;
      at = edit.end;
    }
    return text + this.text.slice(at, end);
  }
}
