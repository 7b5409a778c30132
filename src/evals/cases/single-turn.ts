import { isObject, type Json, type JsonObject } from "../../protocol/json.ts";
import type { ToolSpec } from "../../protocol/messages.ts";
import type { Tool } from "../../protocol/tool.ts";
import { play, type Scene } from "../play.ts";
import type { Case } from "../suite.ts";
import { type ExpectedCall, judgeCalls } from "./judge.ts";
import { folded } from "./matching.ts";

/** A case in BFCL's convention, of which only the first reply is judged. */
export interface SingleTurn extends Pick<Scene, "instructions" | "history" | "prompt"> {
  id: string;
  kind: string;
  tools: ToolSpec[];
  /** Each is a tool's name, then the values accepted for each parameter; "" among them lets it be left out. */
  calls: Record<string, JsonObject>[];
}

export function singleTurnCase({ id, kind, tools: specs, calls: written, ...said }: SingleTurn): Case {
  const tools = specs.map((spec): Tool => ({ ...spec, effect: "read", execute() {} }));
  const calls = written.flatMap(Object.entries<JsonObject>).map(
    ([name, accepted]): ExpectedCall => ({
      name,
      shown: JSON.stringify(accepted),
      accepts: (args) => isAccepted(args, accepted),
    }),
  );
  const scene = { ...said, tools, limits: { steps: 1 } };
  return {
    id,
    kind,
    run: async (subject) => judgeCalls(await play(subject, scene), { calls, mayFail: true, singleTurn: true }),
  };
}

const loosely = (text: string) =>
  folded(text)
    .replace(/[-_ ,./*^]/g, "")
    .replaceAll("'", '"');

function isAccepted(value: Json | undefined, accepted: Json): boolean {
  if (typeof accepted === "string") return typeof value === "string" && loosely(value) === loosely(accepted);
  if (Array.isArray(accepted))
    return (
      Array.isArray(value) &&
      value.length === accepted.length &&
      accepted.every((item, at) => isAccepted(value[at], item))
    );
  if (!isObject(accepted) || !isObject(value)) return value === accepted;
  return Object.keys({ ...accepted, ...value }).every((key) => {
    const choices = Object.hasOwn(accepted, key) ? [accepted[key] ?? null].flat() : [];
    return Object.hasOwn(value, key) ? choices.some((choice) => isAccepted(value[key], choice)) : choices.includes("");
  });
}
