import type { Json, JsonObject } from "../../protocol/json.ts";
import { asObject, asString } from "../fields.ts";

interface PendingCall {
  index: Json | undefined;
  id: string;
  name: string;
  arguments: string;
}

function isWhole(json: string): boolean {
  if (!json.trimEnd().endsWith("}")) return false;
  try {
    JSON.parse(json);
    return true;
  } catch {
    return false;
  }
}

/** Joins streamed fragments into calls. Servers repeat, omit and invent indexes and ids, so neither decides alone. */
export class CallDeltas {
  readonly calls: PendingCall[] = [];

  add(delta: JsonObject): void {
    const { index } = delta;
    const id = asString(delta.id);
    const { name: givenName, arguments: given } = asObject(delta.function);
    const name = asString(givenName);
    const fragment = typeof given === "object" && given !== null ? JSON.stringify(given) : asString(given);

    const open =
      this.calls.findLast((call) => id && call.id === id && call.index === index) ??
      this.calls.findLast((call) => call.index === index) ??
      (name ? undefined : this.calls.at(-1));
    if (!open || (name && opensAnother(open, { index, id, name, arguments: fragment }))) {
      this.calls.push({ index, id, name, arguments: fragment });
      return;
    }
    if (name !== open.name) open.name += name;
    open.arguments += fragment;
  }
}

function opensAnother(open: PendingCall, next: PendingCall): boolean {
  const hasNewId = next.id !== "" && next.id !== open.id;
  if (open.name === "") return false;
  // Before any arguments, and with no id to say otherwise, this is the rest of the name.
  if (next.name !== open.name) return hasNewId || open.arguments !== "";
  return (hasNewId || next.arguments !== "") && isWhole(open.arguments);
}
