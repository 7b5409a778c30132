import { isObject, type Json } from "../protocol/json.ts";
import type { Redo, SecondLook, Situation, WeighedArgument, WeighedCall } from "../protocol/second-look.ts";
import { GUESSED, propertiesOf, requiredOf } from "./support.ts";
import { stemsOf } from "./words.ts";

const isEmpty = (value: Json) => value === "" || (Array.isArray(value) && !value.length);

/** Goes on from a call's open arguments with this key. */
function leadTo(key: string, written: string): Redo {
  return { opening: `${written}${written.trimEnd().endsWith("{") ? "" : ", "}${JSON.stringify(key)}:` };
}

/** The one unused key that an unknown key resembles. An open schema lets the unknown one pass, and the tool ignores it. */
function keyMeant(call: WeighedCall, { key }: WeighedArgument): string | undefined {
  const known = Object.keys(propertiesOf(call.tool));
  if (known.includes(key) || call.tool?.parameters.additionalProperties) return undefined;
  const unused = known.filter((name) => !call.arguments.some((given) => given.key === name));
  const [meant, other] = unused.filter((name) => !stemsOf(name).isDisjointFrom(stemsOf(key)));
  return other ? undefined : meant;
}

/** Whether the request has a word that this argument's description has, and the tool's own does not. */
function isDescribedIn(asked: string, { tool }: WeighedCall, key: string): boolean {
  const schema = propertiesOf(tool)[key];
  const own = stemsOf(isObject(schema) ? String(schema.description) : "");
  return !own.difference(stemsOf(`${tool?.name} ${tool?.description}`)).isDisjointFrom(stemsOf(asked));
}

function isExtra(call: WeighedCall, argument: WeighedArgument, { isSupported, asked }: Situation): boolean {
  const { key, value, keyCertainty, certainty } = argument;
  if (!call.tool || requiredOf(call.tool).includes(key)) return false;
  const schema = propertiesOf(call.tool)[key];
  if (isObject(schema) && JSON.stringify(schema.default) === JSON.stringify(value)) return false;
  if (isSupported(value) || (value === true && isDescribedIn(asked, call, key))) return false;
  if (typeof value === "boolean" && isSupported(key)) return false;
  return keyCertainty * certainty < GUESSED || (isEmpty(value) && !isSupported(key));
}

/** A small model fills in optional arguments that nobody asked for. It is taken back to the first, and led on to a key that is wanted. */
export const noExtras: SecondLook = {
  name: "no-extras",
  look({ raw, calls }, situation) {
    for (const call of calls) {
      const extra = call.arguments.find((argument) => keyMeant(call, argument) || isExtra(call, argument, situation));
      if (!extra) continue;
      const next =
        keyMeant(call, extra) ??
        call.arguments.find((argument) => argument.before > extra.before && !isExtra(call, argument, situation))?.key;
      const kept = raw.slice(0, extra.before);
      // How the braces were written shows whether another call was to follow, so they stay as they were.
      return next ? leadTo(next, kept) : { opening: kept + raw.slice(call.end) };
    }
    return undefined;
  },
};
