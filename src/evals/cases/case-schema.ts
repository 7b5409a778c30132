import * as z from "zod";
import { mcpServersSchema } from "../../config/mcp-file.ts";
import { messageOf } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import { suggestion } from "../../schema/validate-messages.ts";
import type { Pattern } from "./matching.ts";
import { mockTool } from "./mock-tool.ts";

/** Flags that could not end a path, so that `/usr/bin` stays text. */
const EXPRESSION = /^\/(.+)\/(i?s?)$/s;

const text = z.string().regex(/\S/, "must not be empty.");
const textOrNumber = z.preprocess((value) => (typeof value === "number" ? String(value) : value), text);

function compile(value: unknown): Pattern {
  if (Array.isArray(value)) return value.map(compile);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, compile(item)]));
  const [, source, flags] = (typeof value === "string" && EXPRESSION.exec(value)) || [];
  return source ? new RegExp(source, flags) : (value as Pattern);
}

/** Reports what `work` throws at the value's own line. */
function tried<In, Out>(work: (value: In) => Out): (value: In, context: z.RefinementCtx) => Out {
  return (value, context) => {
    try {
      return work(value);
    } catch (error) {
      context.addIssue(`cannot be used. ${messageOf(error)}`);
      return z.NEVER;
    }
  };
}

const argumentPatterns = z.record(z.string(), z.unknown().transform(tried(compile)));

const response = z.strictObject({
  when: argumentPatterns.optional(),
  times: z.int().positive().optional(),
  result: z.unknown().optional(),
  error: text.optional(),
  code: z.enum(["TOOL_FAILED", "NOT_FOUND", "NOT_AUTHORIZED", "VALIDATION_ERROR", "CONFLICT"]).optional(),
  hang: z.boolean().optional(),
});

const tool = z
  .strictObject({
    name: text,
    description: text,
    parameters: z.record(z.string(), z.unknown()).default({ type: "object", properties: {} }),
    effect: z.enum(["read", "write"]).optional(),
    result: z.unknown().optional(),
    responses: z.array(response).optional(),
  })
  .superRefine(tried((written) => void mockTool(written)));

const expectedCall = z.preprocess(
  (call) => (typeof call === "string" ? { [call]: {} } : call),
  z
    .record(
      z.string(),
      z.preprocess((args) => args ?? {}, argumentPatterns),
    )
    .refine((call) => Object.keys(call).length === 1, "must be one tool's name, with its arguments under it."),
);

const answerPart = textOrNumber.transform(tried((part) => compile(part) as string | RegExp));

const writtenCase = z.strictObject({
  id: textOrNumber.optional(),
  kind: text.optional(),
  instructions: z.string().optional(),
  prompt: text,
  tools: z.array(text).optional(),
  calls: z.array(expectedCall),
  allow: z.array(text).optional(),
  mayFail: z.boolean().optional(),
  answer: z.preprocess((parts) => [parts].flat(), z.array(answerPart)).optional(),
});

export const caseFileSchema = z.strictObject({
  instructions: z.string().optional(),
  tools: z.array(tool).default([]),
  module: text.optional(),
  mcpServers: mcpServersSchema.default({}),
  runWrites: z.boolean().default(false),
  cases: z.array(writtenCase).min(1),
});

/** The same, with every name checked. A real tool's name is known only once the file has been read. */
export function withNamesChecked(realTools: readonly string[]): typeof caseFileSchema {
  return caseFileSchema.superRefine(({ tools, cases }, context) => {
    const complain = (message: string, ...path: PropertyKey[]) => context.addIssue({ code: "custom", message, path });
    const names = [...realTools];
    for (const [at, { name }] of tools.entries()) {
      if (names.includes(name)) complain("is the name of another tool too.", "tools", at, "name");
      names.push(name);
    }
    const ids = new Set<string>();
    for (const [at, { id, tools: offered, calls, allow }] of cases.entries()) {
      if (ids.size === ids.add(id ?? defaultId(at)).size) complain("is the id of an earlier case.", "cases", at, "id");
      const check = (key: string, used: string[] | undefined, known: string[]) => {
        for (const [index, name] of (used ?? []).entries()) {
          const message = `names ${JSON.stringify(name)}, which is not an offered tool.${suggestion(name, known)}`;
          if (!known.includes(name)) complain(message, "cases", at, key, index);
        }
      };
      check("tools", offered, names);
      check("calls", calls.flatMap(Object.keys), offered ?? names);
      check("allow", allow, offered ?? names);
    }
  });
}

export const defaultId = (index: number) => `case-${index + 1}`;
