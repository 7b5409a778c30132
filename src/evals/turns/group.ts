import type { Json, JsonObject } from "../../protocol/json.ts";
import type { ToolSpec } from "../../protocol/messages.ts";

/** A tool's name, then the values accepted for each parameter; "" among them lets the parameter be left out. */
type Call = Record<string, Record<string, Json[]>>;

interface Request {
  system?: string;
  prompt: string;
  calls: Call[];
}

/** Requests that are offered the same tools. */
export interface Group {
  tools: ToolSpec[];
  cases: (Request & { id: string; kind: string })[];
}

export function group(name: string, tools: ToolSpec[], requests: Request[]): Group {
  const cases = requests.map((request, at) => ({ id: `${name}-${at + 1}`, kind: kindOf(request, tools), ...request }));
  return { tools, cases };
}

function kindOf({ calls }: Request, tools: ToolSpec[]): string {
  if (!calls.length) return "none";
  if (calls.length === 1) return tools.length === 1 ? "single" : "choice";
  return new Set(calls.flatMap(Object.keys)).size === 1 ? "parallel" : "mixed";
}

/** A request and the calls that answer it. With none, no call is right. */
export const ask = (prompt: string, ...calls: Call[]): Request => ({ prompt, calls });

type Properties = Record<string, JsonObject>;

export const object = (required: Properties, optional?: Properties): JsonObject => ({
  type: "object",
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

export const tool = (name: string, description: string, required: Properties, optional?: Properties): ToolSpec => ({
  name,
  description,
  parameters: object(required, optional),
});

const scalar =
  <Value extends Json>(type: string) =>
  (description: string, fallback?: Value): JsonObject => ({
    type,
    description,
    ...(fallback !== undefined && { default: fallback }),
  });

export const text = scalar<string>("string");
export const integer = scalar<number>("integer");
export const number = scalar<number>("number");
export const flag = scalar<boolean>("boolean");

export const oneOf = (description: string, values: string[], fallback?: string): JsonObject => ({
  ...text(description, fallback),
  enum: values,
});

export const list = (description: string, items: string | JsonObject): JsonObject => ({
  type: "array",
  description,
  items: typeof items === "string" ? { type: items } : items,
});
