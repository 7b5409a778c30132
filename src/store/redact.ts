import { redactSecrets } from "../host/redact.ts";
import { isObject } from "../protocol/json.ts";

/** A copy of a JSON value in which whatever looks like a credential, or is named like one, is hidden. */
export function redacted<Value extends object>(value: Value): Value {
  const secretNames = new Map<string, boolean>();
  const names = new Map<string, string>();
  const redactName = (name: string) => names.getOrInsertComputed(name, redactSecrets);
  const hide = (key: string, item: unknown) => {
    if (isObject(item))
      return Object.fromEntries(Object.entries(item).map(([name, value]) => [redactName(name), value]));
    if (typeof item !== "string") return item;
    return secretNames.getOrInsertComputed(key, namesSecret) ? "[redacted]" : redactSecrets(item);
  };
  return JSON.parse(JSON.stringify(value, hide));
}

function namesSecret(key: string): boolean {
  const assignment = `${key}="value"`;
  return redactSecrets(assignment) !== assignment;
}
