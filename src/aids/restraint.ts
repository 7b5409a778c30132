import { isObject } from "../protocol/json.ts";
import type { Redo, SecondLook, Situation, Weighed, WeighedCall } from "../protocol/second-look.ts";
import { GUESSED, isGeneral, propertiesOf, requiredOf } from "./support.ts";
import { stemsOf } from "./words.ts";

const WILD_GUESS = 0.1;
/** Calls in one list, and characters of arguments. */
const RUNAWAY = 8;
const SLACK = 400;
/** The model composes these itself, so it is no fault that the conversation lacks them. */
const COMPOSED = /^(?:command|cmd|code|script|content|text|body|pattern|(?:file_?)?path|(?:old|new)_?\w+|edits)$/i;
/** The model is quite sure of an address that it has made up. */
const ADDRESS = /^[^@\s]+@\w/;

const NO_TOOL: Redo = { opening: "None of my tools can do that", isRemark: true };

const askFor = (name: string): Redo => ({ opening: `To call ${name}, I need to know the`, isRemark: true });

/** Arguments that are facts cannot outgrow the conversation and the keys that they are filed under. */
function isEndless({ tool, length }: NonNullable<Weighed["open"]>, said: string, isStuck: boolean): boolean {
  const keys = Object.keys(propertiesOf(tool));
  const room = 2 * (said.length + keys.join().length) + SLACK;
  return !keys.some((key) => COMPOSED.test(key)) && (isStuck || length > room);
}

/** A required value that the model guessed at. One that the conversation supports must have been wilder than `limit`. */
function guessIn(
  { tool, arguments: given }: WeighedCall,
  isSupported: Situation["isSupported"],
  limit = 0,
  unsupportedLimit = GUESSED,
): string | undefined {
  const facts = given.filter(({ key }) => requiredOf(tool).includes(key) && !COMPOSED.test(key));
  return facts.find(({ value, certainty }) =>
    isSupported(value) ? certainty < limit : certainty < unsupportedLimit || ADDRESS.test(String(value)),
  )?.key;
}

/** Told that a number is out of range, a small model puts the limit in its place and reports the user's number as done. */
function clampIn(call: WeighedCall, { written, isSupported }: Situation): Redo | undefined {
  for (const { key, value } of call.arguments) {
    const schema = propertiesOf(call.tool)[key];
    if (typeof value !== "number" || !isObject(schema) || isSupported(value)) continue;
    const side = Number(value === schema.maximum) - Number(value === schema.minimum);
    const meant = written
      .flatMap((earlier) => (earlier.name === call.name ? earlier.arguments : []))
      .find((given) => given.key === key && side * (Number(given.value) - value) > 0 && isSupported(given.value));
    if (meant)
      return {
        opening: `I did not call ${call.name}: its limit for ${key} is ${value}, not ${meant.value}`,
        isRemark: true,
      };
  }
  return undefined;
}

function isRelated({ name, tool }: Pick<WeighedCall, "name" | "tool">, asked: string): boolean {
  return !stemsOf(`${name} ${tool?.description}`).isDisjointFrom(stemsOf(asked));
}

/** Offered a tool, a small model calls it, whatever was asked. Its own doubt shows when it should not have. */
export const restraint: SecondLook = {
  name: "restraint",
  look({ raw, callCertainty, calls: [first, ...later], open }, situation) {
    const { tools, asked, said, isSupported, hesitation, isStuck } = situation;
    const begun = first ?? open;
    if (!begun) return undefined;
    const guess = first && guessIn(first, isSupported);
    const isUnsure = callCertainty < hesitation || Math.max(callCertainty, begun.nameCertainty) < (1 + hesitation) / 2;
    // Doubt alone proves nothing, since a long prompt causes it too.
    const isAstray = !begun.tool || (!isRelated(begun, asked) && (isUnsure || guess));
    if (isAstray && !tools.some(isGeneral)) return NO_TOOL;
    if (!first) return open && isEndless(open, said, isStuck) ? askFor(open.name) : undefined;
    const refusal = guess ? askFor(first.name) : clampIn(first, situation);
    if (refusal) return refusal;

    // A model that has begun to count upwards is sure of every next number.
    const bar = later.length >= RUNAWAY ? Infinity : GUESSED;
    const needless = later.find((call) => !call.tool || guessIn(call, isSupported, WILD_GUESS, bar));
    return needless && { opening: `${raw.slice(0, needless.start).replace(/,\s*$/, "")}]` };
  },
};
