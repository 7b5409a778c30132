import { setFlagsFromString } from "node:v8";
import { getGroupDepth } from "../schema/check.ts";

// V8's linear-time engine (flag `l`) has no Unicode mode, and accepts at most 16 counted repetitions. This module
// rewrites a pattern and its input into an equivalent pair that the engine accepts.

/** The engine checks for interrupts only every few characters, so these bound its work on each. */
const MAX_SOURCE_LENGTH = 50_000;
const MAX_PATTERN_DEPTH = 16;
/** The engine's compiler recurses without a stack check, so deep nesting would crash the process. */
const MAX_EXPANDED_DEPTH = 1100;
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));

const GROUP_START = String.raw`(?<groupStart>\((?:\?(?:[:=!]|<[=!]|<[^>]+>))?)`;
const QUANTIFIER = String.raw`(?<quantifier>[*+?]|\{\d+(?:,\d*)?\})\??`;
const OPERATOR = String.raw`(?<operator>[|^$)]|\\[bB])`;
const UNSUPPORTED = String.raw`(?<unsupported>\\(?:[1-9]|0\d|k<|c(?![a-zA-Z]))|\(\?[ims-])`;
const CLASS_OR_ESCAPE = String.raw`\[(?:[^\]\\]|\\.)*\]|\\(?:x[\da-fA-F]{2}|c[a-zA-Z]|u[\da-fA-F]{4}|.)`;
const UNICODE_ESCAPE = String.raw`\\[pPu]\{[^}]*\}|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w`;
const STRUCTURE = [UNSUPPORTED, GROUP_START, QUANTIFIER, OPERATOR].join("|");
const TOKEN = new RegExp(`${STRUCTURE}|(?<atom>${CLASS_OR_ESCAPE}|.)`, "gs");
const UNICODE_TOKEN = new RegExp(`${STRUCTURE}|(?<atom>${UNICODE_ESCAPE}|${CLASS_OR_ESCAPE}|.)`, "gsu");

let isEngineEnabled = false;

/** Matches one pattern in time linear in the length of the value. */
export class LinearPattern {
  readonly #isUnicode: boolean;
  readonly #tokens: RegExpExecArray[];
  /** The tokens that match one character, compiled. */
  readonly #atoms = new Map<string, RegExp>();
  /** One character for each code unit of the rewritten input. ASCII maps to itself, so `\b` still works. */
  readonly #alphabet = [...ASCII];
  /** Other characters share a code unit if they match the same atoms. */
  readonly #codeUnitsBySignature = new Map<string, string>();
  readonly #codeUnitsByCharacter = new Map<string, string>();
  #compiled: { alphabetSize: number; regExp: RegExp | undefined } | undefined;

  constructor({ source, flags, unicode }: RegExp) {
    this.#isUnicode = unicode;
    this.#tokens = [...source.matchAll(unicode ? UNICODE_TOKEN : TOKEN)];
    for (const { 0: token, groups } of this.#tokens)
      if (groups?.atom) this.#atoms.getOrInsertComputed(token, () => new RegExp(`^${token}$`, flags));
  }

  /** Returns undefined if the pattern has a backreference or an inline modifier, or is too large once expanded. */
  test(value: string): boolean | undefined {
    const nonAscii = this.#isUnicode ? /[^\0-\x7f]/gu : /[^\0-\x7f]/g;
    const input = value.replace(nonAscii, (character) => this.#getCodeUnit(character));
    const alphabetSize = this.#alphabet.length;
    if (this.#compiled?.alphabetSize !== alphabetSize) {
      const source = this.#rewritePattern();
      this.#compiled = { alphabetSize, regExp: source === undefined ? undefined : compileLinear(source) };
    }
    return this.#compiled.regExp?.test(input);
  }

  #getCodeUnit(character: string): string {
    return this.#codeUnitsByCharacter.getOrInsertComputed(character, () => {
      const signature = Array.from(this.#atoms.values(), (atom) => Number(atom.test(character))).join("");
      const addToAlphabet = () => String.fromCharCode(this.#alphabet.push(character) - 1);
      return this.#codeUnitsBySignature.getOrInsertComputed(signature, addToAlphabet);
    });
  }

  /** Replaces each atom with a class of code units, and expands each quantifier into `*` and `?`. */
  #rewritePattern(): string | undefined {
    const enclosingGroups: string[][] = [];
    let terms: string[] = [];
    let expandedLength = this.#tokens.length;
    for (const { 0: token, groups = {} } of this.#tokens) {
      const atom = this.#atoms.get(token);
      if (groups.unsupported || enclosingGroups.length > MAX_PATTERN_DEPTH) return undefined;
      if (atom) terms.push(buildClass(atom, this.#alphabet));
      else if (groups.groupStart) {
        enclosingGroups.push(terms);
        terms = [/[=!]$/.test(token) ? token : "(?:"];
      } else if (token === ")") {
        const group = `${terms.join("")})`;
        terms = enclosingGroups.pop() ?? [];
        terms.push(group);
      } else if (groups.quantifier) {
        const term = terms.pop() ?? "";
        const [min, max] = parseQuantifier(groups.quantifier);
        expandedLength += (term.length + "(?:)?".length) * (max === Infinity ? min : max);
        if (expandedLength > MAX_SOURCE_LENGTH) return undefined;
        terms.push(
          term.repeat(min) + (max === Infinity ? `${term}*` : `(?:${term}`.repeat(max - min) + ")?".repeat(max - min)),
        );
      } else terms.push(token);
    }
    return terms.join("");
  }
}

function compileLinear(source: string): RegExp | undefined {
  if (getGroupDepth(source) > MAX_EXPANDED_DEPTH) return undefined;
  if (!isEngineEnabled) {
    setFlagsFromString("--enable-experimental-regexp-engine");
    // Lookahead requires this one.
    setFlagsFromString("--experimental-regexp-engine-capture-group-opt");
    isEngineEnabled = true;
  }
  try {
    return new RegExp(source, "l");
  } catch {
    return undefined;
  }
}

function parseQuantifier(quantifier: string): [min: number, max: number] {
  if (!quantifier.startsWith("{")) return [quantifier === "+" ? 1 : 0, quantifier === "?" ? 1 : Infinity];
  const [min, max = min] = quantifier.slice(1, -1).split(",");
  return [Number(min), max ? Number(max) : Infinity];
}

function buildClass(atom: RegExp, alphabet: readonly string[]): string {
  const escapeIndex = (index: number) => `\\u${index.toString(16).padStart(4, "0")}`;
  const matches = alphabet.map((character) => Number(atom.test(character))).join("");
  const ranges = matches.matchAll(/1+/g).map(({ 0: run, index }) => [index, index + run.length - 1].map(escapeIndex));
  return `[${[...ranges].map((range) => range.join("-")).join("")}]`;
}
