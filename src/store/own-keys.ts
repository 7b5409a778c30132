import { isObject, type Json } from "../protocol/json.ts";

const VARIABLES = ["CALLWRIGHT_API_KEY", "HF_TOKEN"];

/** Local servers take stand-ins such as `ollama` or `lm-studio`. Removing those would damage ordinary text. */
const SHORTEST_KEY = 12;

function keyRemover(spell = (key: string) => key): (text: string) => string {
  const keys = VARIABLES.map((variable) => ({ variable, key: process.env[variable]?.trim() ?? "" })).filter(
    ({ key }) => key.length >= SHORTEST_KEY,
  );
  return (text) => keys.reduce((kept, { variable, key }) => kept.replaceAll(spell(key), `[${variable}]`), text);
}

export function withoutOwnKeys(text: string): string {
  return keyRemover()(text);
}

/** JSON text without the values of Callwright's own keys. */
export function storableJson(value: unknown): string {
  return keyRemover((key) => JSON.stringify(key).slice(1, -1))(JSON.stringify(value));
}

/** What that text would be read back as. It shares its strings with `value`, so it is quick on a long conversation. */
export function storableCopy(value: Json): Json {
  const clean = keyRemover();
  const copy = (part: Json = null): Json => {
    if (typeof part === "string") return clean(part);
    if (Array.isArray(part)) return part.map(copy);
    if (!isObject(part)) return part;
    const fields = Object.entries(part).filter(([, item]) => item !== undefined);
    return Object.fromEntries(fields.map(([name, item]) => [clean(name), copy(item)]));
  };
  return copy(value);
}
