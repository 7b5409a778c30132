import { MAX_NESTING } from "../limits.ts";
import { Shape } from "../shape.ts";
import { Source } from "../source.ts";
import { syntaxFor } from "../syntax.ts";
import { continuesAt, type Frame, isBoundary } from "./continuation.ts";
import { DELIMITER, readBare, readDelimited, undelimited } from "./gemma.ts";
import { type Place, readString } from "./strings.ts";
import { Cursor, cutOff, type Fields, tooDeep, Unreadable, Untyped, type Value } from "./value.ts";

export interface LiteralOptions {
  /** `stripped` is Gemma's notation after a runtime has removed its string delimiters. */
  dialect: "json" | "python" | "gemma" | "stripped";
  /** The shape of the innermost open container. */
  shapeOf(frames: readonly Frame[]): Shape;
  /** The outermost object holds the name and the arguments, so it may be left open once the arguments are closed. */
  envelope?: boolean;
}

/** The key under which a Python call's unnamed argument is kept. */
export const POSITIONAL = "\0positional";

const COMMENT = /\/\/[^\n]*|\/\*[^*]*\*\/|#[^\n]*/y;
const STRAY_ESCAPE = /\\[nrt]/y;
const QUOTED_KEY = /"((?:[^"\\\n]|\\.){0,1000})"\s*[:=]|'([^'\\\n]{0,1000})'\s*[:=]/y;
const DELIMITED_KEY = /<\|"\|>([^<]{0,1000})<\|"\|>\s*:/y;
const BARE_KEY = /([\w$.-]{1,128})\s*[:=](?!=)/y;
const GEMMA_KEY = /([^\s:=,{}[\]()<"'][^\n:=,{}<]{0,127})[:=]/y;
const SCALAR =
  /(?:true|false|null|(True|False|None)|([-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?))(?![\w.])/y;
const AFTER_GEMMA_SCALAR = /\s*(?:[}\])]|,\s*(?:[\w$"'-]{1,128}[:=]|[}\]]))/y;
const ONLY_BRACKETS_LEFT = /[\s}\]),;]*$/y;
const PLAIN_PHRASE = / ?(?:"[^"\\\n]{0,1000}"|'[^'\\\n]{0,1000}')[,}\])]/y;
const RAW_PREFIX = /[rR](?=["'])/y;

/** One reader for JSON, Python's literals and Gemma's notation, because models mix the three. */
export class LiteralReader {
  readonly #cursor: Cursor;
  readonly #options: LiteralOptions;
  readonly #isGemma: boolean;
  readonly #frames: Frame[] = [];

  constructor(cursor: Cursor, options: LiteralOptions) {
    this.#cursor = cursor;
    this.#options = options;
    this.#isGemma = options.dialect === "gemma" || options.dialect === "stripped";
  }

  /** Reads the arguments in braces or parentheses at the cursor. */
  arguments(): Fields {
    const cursor = this.#cursor;
    const fields = this.#fields(cursor.peek() === "(" ? ")" : "}");
    // An inner quote near the cut may have been taken for the end.
    const isDamaged = cursor.repaired("unescaped-quotes") || cursor.repaired("missing-bracket");
    if (isDamaged && cursor.source.match(ONLY_BRACKETS_LEFT, cursor.at) && cursor.source.isCut) throw cutOff();
    return fields;
  }

  value(): Value {
    const cursor = this.#cursor;
    const { dialect } = this.#options;
    const frame = this.#frames.at(-1);
    const gemma = this.#isGemma;
    const start = cursor.at;
    const next = this.#skip();
    const isText = dialect === "stripped" && this.#expectsText();
    if (next === '"' || next === "'" || next === "`") {
      // Once the delimiters are gone, quotes around more than a plain phrase may be content.
      if (isText && !cursor.source.match(PLAIN_PHRASE, start)) throw undelimited();
      return readString(cursor, this.#place());
    }

    const delimiter = next === "<" ? cursor.take(DELIMITER) : undefined;
    if (delimiter) {
      if (!gemma) cursor.repair("mixed-formats");
      return readDelimited(cursor, delimiter[0]);
    }
    if (next === "{" && !isText) return this.#fields("}");
    if (next === "[" && !isText) return this.#items("]");
    if (next === "(" && !gemma) return this.#items(")");
    if (dialect === "python" && cursor.take(RAW_PREFIX)) return readString(cursor, this.#place(), true);

    const scalar = isText ? undefined : cursor.source.match(SCALAR, cursor.at);
    const end = cursor.at + (scalar?.[0].length ?? 0);
    if (scalar && (!gemma || !frame?.fields || cursor.source.match(AFTER_GEMMA_SCALAR, end))) {
      const [word, pythonWord, numeral] = scalar;
      if (pythonWord && dialect === "json") cursor.repair("python-literal");
      cursor.at = end;
      return numeral ? new Untyped(numeral, true) : /^n/i.test(word) ? null : /^t/i.test(word);
    }
    if (!gemma || !frame) throw cursor.expected("a literal value, not a variable, an expression or a placeholder,");
    cursor.at = start;
    return readBare(cursor, frame.closer, this.#options.shapeOf(this.#frames));
  }

  #expectsText(): boolean {
    const container = this.#options.shapeOf(this.#frames);
    const key = this.#frames.at(-1)?.key;
    const shape = key === undefined ? container.item(0) : container.property(key);
    return shape.allows("string") && !shape.allows("array") && !shape.allows("object");
  }

  #place(): Place {
    const frames = this.#frames;
    const frame = frames.at(-1);
    const isDeclared = (key: string) => this.#options.shapeOf(frames).keys.has(key);
    const isInList = () => frames.some(({ fields }) => !fields);
    return {
      python: this.#options.dialect === "python",
      key: frame?.key === POSITIONAL ? undefined : frame?.key,
      continuesAt: (at, damaged) => continuesAt(this.#cursor, frames, at, damaged, isDeclared),
      couldOwn: (key) =>
        key === "arguments" || (isDeclared(key) && (isInList() || !(frame?.fields?.has(key) || frame?.key === key))),
    };
  }

  /** Moves past white space and comments, and gives the character after them. */
  #skip(): string {
    const cursor = this.#cursor;
    for (;;) {
      const next = cursor.peek();
      if (this.#isGemma) return next;
      if ((next === "/" || next === "#") && cursor.take(COMMENT)) cursor.repair("comment");
      else if (next === "\\" && cursor.take(STRAY_ESCAPE)) cursor.repair("stray-escape");
      else return next;
    }
  }

  #open(frame: Frame): Frame {
    if (this.#frames.push(frame) > MAX_NESTING) throw tooDeep();
    this.#cursor.at++;
    return frame;
  }

  /** Moves to the next member of the innermost container, or leaves the container. */
  #advance(frame: Frame, isFirst: boolean): boolean {
    const cursor = this.#cursor;
    let start = cursor.at;
    let next = this.#skip();
    const comma = !isFirst && next === ",";
    if (comma) {
      start = ++cursor.at;
      next = this.#skip();
    }
    if (next === frame.closer) {
      if (comma && this.#options.dialect === "json") cursor.repair("trailing-comma");
      cursor.at++;
    } else if (!isFirst && this.#isLeftOpen(frame, next, comma)) cursor.repair("missing-bracket");
    else {
      // White space may belong to a string that has no delimiters.
      if (this.#isGemma && !frame.fields && (isFirst || comma)) cursor.at = start;
      if (isFirst || comma) return true;
      if (!frame.fields && next !== "{") throw cursor.expected(`"," or "${frame.closer}"`);
      cursor.repair("missing-comma");
      return true;
    }
    this.#frames.pop();
    return false;
  }

  /** Whether the writer has plainly finished with this container, though its closing bracket is missing. */
  #isLeftOpen({ fields }: Frame, next: string, comma: boolean): boolean {
    if (next === '"') return false;
    if (next === "}" || next === "]" || next === ")") {
      const closesList = next === "]" && this.#options.envelope === true;
      return !comma && (closesList || this.#frames.some(({ closer }) => closer === next));
    }
    if (next !== "" && next !== "{") return !comma && isBoundary(this.#cursor, this.#cursor.at);
    const isEnvelope = this.#options.envelope && this.#frames.slice(0, -1).every(({ doubled }) => doubled);
    if (!isEnvelope || !fields?.values().some((value) => value instanceof Map)) return false;
    return next === "{" || (!comma && !this.#cursor.source.isCut);
  }

  #key(frame: Frame): string {
    const cursor = this.#cursor;
    const { dialect } = this.#options;
    const quoted = cursor.take(QUOTED_KEY);
    if (quoted) {
      const [, key, singleQuoted] = quoted;
      if (key === undefined && dialect === "json") cursor.repair("single-quotes");
      if (!key?.includes("\\")) return key ?? singleQuoted ?? "";
      const decoded = parseLiteral(`"${key}"`);
      if (typeof decoded?.value === "string") return decoded.value;
      throw cursor.expected("a key with valid escapes");
    }
    const bare = cursor.take(this.#isGemma ? GEMMA_KEY : BARE_KEY) ?? cursor.take(DELIMITED_KEY);
    if (bare) {
      frame.bareKeys = true;
      if (dialect === "json") cursor.repair("unquoted-key");
      return bare[1] ?? "";
    }
    if (frame.closer === ")" && frame.fields?.size === 0) return POSITIONAL;
    throw cursor.expected(frame.closer === ")" ? "name=value" : `a key in double quotes, or "}"`);
  }

  #fields(closer: string): Fields {
    const cursor = this.#cursor;
    let fields: Fields = new Map();
    const frame = this.#open({ closer, fields, bareKeys: closer === ")" });
    if (closer === "}" && cursor.peek() === "{") {
      frame.doubled = true;
      cursor.repair("doubled-braces");
      fields = this.#fields("}");
      if (cursor.peek() === "}") cursor.at++;
      this.#frames.pop();
      return fields;
    }
    for (let isFirst = true; this.#advance(frame, isFirst); isFirst = false) {
      frame.key = this.#key(frame);
      cursor.set(fields, frame.key, this.value());
    }
    return fields;
  }

  #items(closer: string): Value {
    const items: Value[] = [];
    const frame = this.#open({ closer });
    while (this.#advance(frame, items.length === 0)) items.push(this.value());
    // Without a comma, parentheses make no tuple.
    const { source, at } = this.#cursor;
    const [only] = items;
    const isGrouping =
      closer === ")" &&
      items.length === 1 &&
      !source.text
        .slice(0, at - 1)
        .trimEnd()
        .endsWith(",");
    return isGrouping && only !== undefined ? only : items;
  }
}

/** Follows the keys of the open containers down from `shape`, to the innermost container. */
export function descend(shape: Shape, frames: readonly Frame[]): Shape {
  return frames.slice(0, -1).reduce((outer, { key, doubled }) => {
    if (doubled) return outer;
    return key === undefined ? outer.item(0) : outer.property(key);
  }, shape);
}

/** Reads text that is one whole literal and nothing else. */
export function parseLiteral(text: string, shape = Shape.ANY): { value: Value; repairs: string[] } | undefined {
  const cursor = new Cursor(new Source(text, "stop"), syntaxFor(), 0);
  if (!/^\s*(?:[-+.\d"'[{]|true|false|null|True|False|None)/.test(text)) return undefined;
  try {
    const value = new LiteralReader(cursor, { dialect: "json", shapeOf: (frames) => descend(shape, frames) }).value();
    return cursor.peek() ? undefined : { value, repairs: cursor.repairs.map(({ kind }) => kind) };
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}
