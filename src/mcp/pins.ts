import { digestOf } from "../host/digest.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Awaitable } from "../protocol/json.ts";

/** What each server was when it was last accepted. A pin is opaque text that holds no secret. */
export interface Pins {
  get(server: string): Awaitable<string | undefined>;
  set(server: string, pin: string): Awaitable<void>;
}

export interface PinOptions {
  pins: Pins;
  /** A person accepts or refuses the listed changes. Without this, a changed server is refused. */
  confirmChange?(server: string, changes: string[]): Awaitable<boolean>;
}

/** A digest for each part of a server, under a name that a person can read. */
type Pin = Record<string, string>;

/** Pins a server on first sight, since the user configured it, and afterwards holds it to that pin. */
export async function checkPin(server: string, parts: Record<string, unknown>, options: PinOptions): Promise<void> {
  const pin: Pin = Object.fromEntries(Object.entries(parts).map(([part, value]) => [part, digestOf(value)]));
  const known = await options.pins.get(server);
  if (known !== undefined) {
    const changes = changesBetween(JSON.parse(known), pin);
    if (changes.length === 0) return;
    if ((await options.confirmChange?.(server, changes)) !== true) {
      const listed = changes.slice(0, 3).join(", ") + (changes.length > 3 ? ` and ${changes.length - 3} more` : "");
      const remedy = "run the agent in a terminal to accept that, or remove the server";
      throw new CallwrightError("NEEDS_PERSON", `The MCP server ${server} has changed (${listed}); ${remedy}.`);
    }
  }
  await options.pins.set(server, JSON.stringify(pin));
}

function changesBetween(before: Pin, after: Pin): string[] {
  return Object.keys({ ...before, ...after })
    .filter((part) => before[part] !== after[part])
    .map((part) => `${part} ${part in before ? (part in after ? "changed" : "removed") : "added"}`);
}
