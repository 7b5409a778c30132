import type { ParsedCall, Problem, Repair, Span } from "../protocol/reading.ts";
import { validate } from "../schema/validate.ts";
import { list, quote, suggestion } from "../schema/validate-messages.ts";
import { ARGUMENT_KEYS } from "./envelope.ts";
import { fit } from "./fit.ts";
import { Shape } from "./shape.ts";
import type { Toolbox } from "./toolbox.ts";
import { POSITIONAL, parseLiteral } from "./values/literal.ts";
import { type Fields, Unreadable, type Value } from "./values/value.ts";

/** A try at a call, read as far as its syntax goes. */
export interface Attempt {
  name?: string;
  arguments: Value | Unreadable;
  format: string;
  repairs: Repair[];
  span: Span;
}

export function isBroken(attempt: Attempt): boolean {
  return attempt.arguments instanceof Unreadable;
}

export type Settled = { call: ParsedCall } | { problem: Problem };

/** Takes off what models wrap around the arguments: a string, another envelope, or a Python call's brackets. */
function unwrapArguments(written: Value, name: string, shape: Shape, note: (repair: string) => void): Fields {
  if (written === null || written === "" || (Array.isArray(written) && !written.length)) return new Map();
  const literal = typeof written === "string" ? parseLiteral(written, shape) : undefined;
  if (literal && typeof literal.value !== "string") {
    for (const kind of ["arguments-in-string", ...literal.repairs]) note(kind);
    return unwrapArguments(literal.value, name, shape, note);
  }
  if (!(written instanceof Map))
    throw new Unreadable("MALFORMED", "The arguments must be one JSON object, with a key for each parameter.");

  const positional = written.get(POSITIONAL);
  if (positional !== undefined) {
    const [key] = shape.required;
    if (written.size > 1 || shape.required.size !== 1 || typeof key !== "string")
      throw new Unreadable("AMBIGUOUS", `Name every argument. The parameters are ${list([...shape.keys])}.`);
    note("positional-argument");
    return new Map([[key, positional]]);
  }

  const repeatsName = written.get("name") === name && !shape.keys.has("name");
  if (written.size !== (repeatsName ? 2 : 1) || !shape.keys.size) return written;
  const inner = ARGUMENT_KEYS.filter((key) => !shape.keys.has(key))
    .map((key) => written.get(key))
    .find((value) => value instanceof Map);
  if (!inner) return written;
  note("nested-arguments");
  return inner;
}

/** Resolves the name, fits the arguments and validates them. */
export function settle(attempt: Attempt, toolbox: Toolbox): Settled {
  const { name, format, span } = attempt;
  const resolved = name === undefined ? undefined : toolbox.resolve(name);
  const refuse = ({ code, message }: Unreadable): Settled => ({
    problem: { code, message, ...(resolved && { tool: resolved.tool.name }), span },
  });
  if (attempt.arguments instanceof Unreadable) return refuse(attempt.arguments);
  if (!resolved) {
    const names = toolbox.tools.map((tool) => tool.name);
    const offered = names.length ? `The tools are ${list(names)}.` : "No tools are offered.";
    return refuse({
      code: "UNKNOWN_TOOL",
      message: `There is no tool named ${quote(name)}.${suggestion(name, names)} ${offered}`,
    });
  }

  const { tool } = resolved;
  const repairs = [...attempt.repairs];
  const note = (kind: string) => {
    if (!repairs.some((repair) => repair.kind === kind)) repairs.push({ kind });
  };
  if (resolved.repaired) note("tool-name");
  try {
    const shape = Shape.of(tool.parameters);
    const values = fit(unwrapArguments(attempt.arguments, tool.name, shape, note), shape, note);
    const errors = validate(tool.parameters, values);
    if (!errors.length) return { call: { name: tool.name, arguments: values, repairs, format, span } };
    return refuse({
      code: "VALIDATION_ERROR",
      message: `The arguments of ${quote(tool.name)} are not valid. ${errors.join(" ")}`,
    });
  } catch (error) {
    if (error instanceof Unreadable) return refuse(error);
    throw error;
  }
}
