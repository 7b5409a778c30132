import { isObject, type Json, type JsonObject } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/messages.ts";
import { stemsOf } from "./words.ts";

/** Less likely than not. */
export const GUESSED = 0.5;

const SMALL_NUMBERS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty".split(
    " ",
  );
const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split(" ");
const NUMBER_WORDS = new Map([
  ...SMALL_NUMBERS.map((word, index) => [word, index] as const),
  ...ORDINALS.map((word, index) => [word, index + 1] as const),
  ...Object.entries({
    single: 1,
    once: 1,
    twice: 2,
    couple: 2,
    pair: 2,
    double: 2,
    half: 5,
    dozen: 12,
    thirty: 3,
    forty: 4,
    fifty: 5,
    sixty: 6,
    hundred: 1,
    thousand: 1,
    million: 1,
  }),
]);

/** The digits that survive a change of scale, so that 5% supports 0.05 and 2k supports 2000. */
const digitsOf = (number: string | number) =>
  String(number)
    .replace(/\D/g, "")
    .replace(/^0+|0+$/g, "");

export function requiredOf(tool: ToolSpec | undefined): string[] {
  return [tool?.parameters.required].flat().filter((key) => typeof key === "string");
}

export function propertiesOf(tool: ToolSpec | undefined): JsonObject {
  const properties = tool?.parameters.properties;
  return isObject(properties) ? properties : {};
}

/** With a tool that takes a command, nearly any request can be met. */
export function isGeneral(tool: ToolSpec): boolean {
  return requiredOf(tool).some((key) => /^(?:command|cmd|script)$/i.test(key));
}

/** Tells whether a value could have been taken from a text. */
export function supportIn(text: string): (value: Json) => boolean {
  const stems = stemsOf(text);
  const folded = text.toLowerCase();
  const spelt = (folded.match(/[a-z]+/g) ?? []).flatMap((word) => NUMBER_WORDS.get(word) ?? []);
  const numbers = new Set([...(text.match(/\d[\d.,]*/g) ?? []), ...(text.match(/\d+/g) ?? []), ...spelt].map(digitsOf));
  const isSupported = (value: Json): boolean => {
    if (typeof value === "number") return numbers.has(digitsOf(value));
    if (typeof value === "string")
      return (value.length > 1 && folded.includes(value.toLowerCase())) || !stemsOf(value).isDisjointFrom(stems);
    return (isObject(value) || Array.isArray(value)) && Object.values(value).some(isSupported);
  };
  return isSupported;
}
