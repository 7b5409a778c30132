import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { validate } from "../../src/schema/validate.ts";
import { boundPatterns } from "../../src/system/bounded-patterns.ts";
import { LinearPattern } from "../../src/system/linear-pattern.ts";

beforeAll(boundPatterns);

const WORDS = "^([a-z]+\\s?)*$";
const NEAR_MISS = `${"a".repeat(60)}!`;

test.each([
  [WORDS, NEAR_MISS],
  ["^(\\p{L}+\\s?)*$", `${"é𐐀字".repeat(20)}!`],
  ["^([a-z]{1,63}\\.?)+$", NEAR_MISS],
  ["^(?=.*a)(?!b)(?<word>\\w+-?)*$", NEAR_MISS],
  ["^(((((a+)+)+)+)+)+\\_?$", NEAR_MISS],
  ["^a*a*a*a*a*a*a*a*a*a*a*a*$", NEAR_MISS],
])("%s gives the right result after catastrophic backtracking", (pattern, value) => {
  expect(validate({ pattern }, value)).toEqual([expect.stringContaining("must match")]);
  expect(validate({ pattern: `${pattern}|!$` }, value)).toEqual([]);
});

test.each([
  [{ not: { pattern: WORDS } }, NEAR_MISS, 0],
  [{ patternProperties: { [WORDS]: false } }, { [NEAR_MISS]: 1 }, 0],
  [{ patternProperties: { [WORDS]: true }, additionalProperties: false }, { [NEAR_MISS]: 1 }, 1],
  [{ propertyNames: { anyOf: [{ pattern: WORDS }, { pattern: "!$" }] } }, { [NEAR_MISS]: 1 }, 0],
  [{ items: { not: { pattern: WORDS } } }, Array.from({ length: 50 }, (_, index) => NEAR_MISS + index), 0],
])("%j is validated", (schema, value, errorCount) => {
  const errors = validate(schema, value);
  expect(errors).toHaveLength(errorCount);
  expect(errors.join()).not.toContain("could not be checked");
});

test("a backreference that times out rejects only that value", () => {
  const schema = { pattern: "^(a+)+\\1$" };
  for (const _ of [1, 2]) expect(validate(schema, NEAR_MISS)).toEqual([expect.stringContaining("timed out")]);
  expect(validate({ pattern: "^(b+)+\\1$" }, "bb")).toEqual([]);
});

test.each(["(a)\\1", "(?<x>a)\\k<x>", "(?i:a)", "(a{1000}){1000}", "a[]{0,5000}", "a{0,99999999999}"])(
  "%s has no linear form",
  (pattern) => {
    expect(new LinearPattern(new RegExp(pattern, "u")).test("aa")).toBeUndefined();
  },
);

test("the linear engine agrees with the backtracking one", () => {
  const atom = fc.constantFrom(
    ...String.raw`a b é 😀 . \s \S \w \d \. \/ \n \x61 \u00e9 \u{1F600} \uD83D\uDE00 \p{L} \P{Ll}`.split(" "),
    ...String.raw`[a-c] [^a] [\]é] [(|)] [^] [] [\p{Lu}😀]`.split(" "),
  );
  const quantifier = fc.constantFrom("", "", "", "*", "+", "?", "+?", "{2}", "{0}", "{1,}", "{0,20}");
  const join = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));
  const { pattern } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 2 },
      join(atom, quantifier),
      fc.constantFrom("^", "$", "\\b", "|"),
      join(fc.constantFrom("(", "(?:"), tie("pattern"), fc.constantFrom(")", ")*", ")+", "){1,2}")),
      join(fc.constantFrom("(?=", "(?!", "(?<=", "(?<!"), tie("pattern"), fc.constant(")")),
    ),
    pattern: fc.array(tie("term"), { minLength: 1, maxLength: 3 }).map((terms) => terms.join("")),
  }));
  const value = fc.string({ unit: fc.constantFrom(..."aab1 .é😀É\n\u00a0\u2028"), maxLength: 5 });
  const property = fc.property(
    pattern,
    fc.constantFrom("u", ""),
    fc.array(value, { minLength: 5 }),
    (source, flags, values) => {
      const regExp = new RegExp(`^(?:${source})${source.length % 2 ? "$" : ""}`, flags);
      const linear = new LinearPattern(regExp);
      expect(values.map((text) => linear.test(text))).toEqual(values.map((text) => regExp.test(text)));
    },
  );
  fc.assert(property, { seed: 20270110, numRuns: 500 });
});
