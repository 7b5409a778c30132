import { MAX_NESTING } from "../limits.ts";
import type { Shape } from "../shape.ts";
import { unclear, unframe } from "./tags.ts";
import { type Cursor, cutOff, type Fields, tooDeep, Untyped, type Value } from "./value.ts";

const OPENING = /<([^\s<>/][^<>\n]{0,127})>/y;
const CLOSING = /<\/([^<>\n]{1,128})>/y;

/** Reads arguments written as `<key>value</key>`. They nest only where a prefix tells tags from content. */
export class ElementReader {
  readonly #cursor: Cursor;
  readonly #prefix: string;
  readonly #shape: Shape;

  constructor(cursor: Cursor, prefix: string, shape: Shape) {
    this.#shape = shape;
    this.#cursor = cursor;
    this.#prefix = prefix;
  }

  arguments(): Fields {
    return this.#fields(this.#children(this.#shape, 1));
  }

  #tagAt(tag: RegExp, at: number): RegExpExecArray | undefined {
    const { source } = this.#cursor;
    source.endsAt(at + this.#prefix.length);
    return source.text.startsWith(this.#prefix, at) ? source.match(tag, at + this.#prefix.length) : undefined;
  }

  #take(tag: RegExp): string | undefined {
    const match = this.#tagAt(tag, this.#cursor.at);
    if (match) this.#cursor.at += this.#prefix.length + match[0].length;
    return match?.[1];
  }

  #fields(children: [string, Value][]): Fields {
    const fields: Fields = new Map();
    for (const [key, value] of children) this.#cursor.set(fields, key, value);
    return fields;
  }

  /** Reads elements up to and including their parent's closing tag. */
  #children(shape: Shape, depth: number): [string, Value][] {
    if (depth > MAX_NESTING) throw tooDeep();
    const children: [string, Value][] = [];
    for (;;) {
      this.#cursor.peek();
      if (this.#take(CLOSING)) return children;
      const key = this.#take(OPENING);
      if (key === undefined) throw this.#cursor.expected("an element or a closing tag");
      const isItem = key === "item" && !shape.keys.has(key);
      children.push([key, this.#value(key, isItem ? shape.item(children.length) : shape.property(key), depth)]);
    }
  }

  #value(key: string, shape: Shape, depth: number): Value {
    const cursor = this.#cursor;
    const { source, at: start } = cursor;
    if (this.#prefix && this.#tagAt(OPENING, start)) {
      const children = this.#children(shape, depth + 1);
      const isList = shape.allows("array") && children.every(([name]) => name === "item");
      return isList ? children.map(([, item]) => item) : this.#fields(children);
    }
    const closer = `${this.#prefix}</${key}>`;
    for (let end = source.indexOf(closer, start); end >= 0; end = source.indexOf(closer, end + 1)) {
      cursor.at = end + closer.length;
      const next = source.skipSpace(cursor.at);
      if (!this.#tagAt(OPENING, next) && !this.#tagAt(CLOSING, next)) continue;
      const text = source.text.slice(start, end);
      // The closing tag may be that of an element of the same name inside the value.
      if (text.includes(this.#prefix || `<${key}`)) throw unclear(key);
      if (text || shape.allows("string"))
        return new Untyped(!this.#prefix && /^\r?\n/.test(text) ? unframe(text) : text);
      return shape.allows("array") ? [] : new Map();
    }
    throw cutOff();
  }
}
