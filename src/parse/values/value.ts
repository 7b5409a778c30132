import type { ProblemCode, Repair, Span } from "../../protocol/reading.ts";
import { quote } from "../../schema/validate-messages.ts";
import { MAX_NESTING } from "../limits.ts";
import type { Source } from "../source.ts";
import type { Syntax } from "../syntax.ts";

/** Text whose type only the schema can tell. A numeral is kept as text too, since `1.10` may be meant as a string. */
export class Untyped {
  readonly text: string;
  readonly isNumeral: boolean;

  constructor(text: string, isNumeral = false) {
    this.text = text;
    this.isNumeral = isNumeral;
  }
}

export type Value = null | boolean | string | Untyped | Value[] | Fields;
/** A Map, so that `__proto__` is a key like any other. */
export type Fields = Map<string, Value>;

/** Ends the reading of one call. Not an Error: a stream throws many, and none needs a stack. */
export class Unreadable {
  readonly code: ProblemCode;
  readonly message: string;

  constructor(code: ProblemCode, message: string) {
    this.code = code;
    this.message = message;
  }
}

export const cutOff = () =>
  new Unreadable(
    "TRUNCATED",
    "The call was cut off before its end, so it was not run. Send it again, whole; split long content over several calls.",
  );

export const tooDeep = () =>
  new Unreadable("LIMIT_EXCEEDED", `The arguments are nested more than ${MAX_NESTING} levels deep.`);

/** A position in the source, and the repairs made on the way there. */
export class Cursor {
  readonly source: Source;
  readonly syntax: Syntax;
  readonly repairs: Repair[] = [];
  at: number;

  constructor(source: Source, syntax: Syntax, at: number) {
    this.source = source;
    this.syntax = syntax;
    this.at = at;
  }

  /** Moves past `pattern` if it comes next. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    const match = this.source.match(pattern, this.at);
    if (match) this.at += match[0].length;
    return match;
  }

  /** Moves past white space, and gives the character after it. */
  peek(): string {
    this.at = this.source.skipSpace(this.at);
    return this.source.char(this.at);
  }

  repair(kind: string, span: Span = [this.at, this.at]): void {
    if (!this.repaired(kind)) this.repairs.push({ kind, span });
  }

  repaired(kind: string): boolean {
    return this.repairs.some((repair) => repair.kind === kind);
  }

  expected(what: string): Unreadable {
    const found = this.source.match(EXCERPT, this.at)?.[0];
    if (!found || (this.source.endsAt(this.at + found.length) && this.source.isCut)) return cutOff();
    return new Unreadable("MALFORMED", `The call cannot be read: expected ${what} at ${quote(found)}.`);
  }

  /** Adds a field. A key may be repeated only with the same value. */
  set(fields: Fields, key: string, value: Value): void {
    const earlier = fields.get(key);
    if (earlier === undefined) fields.set(key, value);
    else if (isSame(earlier, value)) this.repair("duplicate-key");
    else throw new Unreadable("AMBIGUOUS", `${quote(key)} is given twice, with different values. Give it once.`);
  }
}

const EXCERPT = /[\s\S]{1,40}/y;

export function isSame(a: Value | undefined, b: Value | undefined): boolean {
  if (a instanceof Untyped) return b instanceof Untyped && a.text === b.text;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isSame(item, b[index]));
  if (a instanceof Map)
    return b instanceof Map && a.size === b.size && a.entries().every(([key, item]) => isSame(item, b.get(key)));
  return a === b;
}
