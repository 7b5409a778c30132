import { basename, join, resolve } from "node:path";
import * as z from "zod";
import { namesIn, readUserFile } from "../config/user-file.ts";
import { CallwrightError, messageOf } from "../protocol/errors.ts";
import { isObject, type Json, type JsonObject } from "../protocol/json.ts";
import { folded } from "./cases/matching.ts";
import { type SingleTurn, singleTurnCase } from "./cases/single-turn.ts";
import type { Suite } from "./suite.ts";

const MAX_FILE_BYTES = 64 * 2 ** 20;
/** Not hidden ones, such as the `._` twins in an archive from macOS. */
const JSON_FILE = /^[^.].*\.json$/i;
const JSON_TYPES = new Map(Object.entries({ dict: "object", float: "number", tuple: "array", any: undefined }));

/** Chat APIs allow no dot in a name. */
const toolName = z.string().transform((name) => name.replaceAll(".", "_"));
const object = z.custom<JsonObject>(isObject, "expected an object");
const messages = z
  .array(z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() }))
  .refine((said) => said.at(-1)?.content.trim(), "expected a last message with text");
const tools = z
  .array(z.object({ name: toolName, description: z.string().default(""), parameters: object.transform(jsonSchema) }))
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "expected a different name for each");
const question = z.object({ id: z.string(), question: z.tuple([messages], "expected a single turn"), function: tools });
const answer = z.object({ id: z.string(), ground_truth: z.array(z.record(toolName, object)) });

/** Single-turn files in the layout of the Berkeley Function Calling Leaderboard, with answers in `possible_answer`. */
export async function loadBfcl(folder: string): Promise<Suite> {
  const turns = new Map<string, SingleTurn>();
  for (const name of await namesIn(folder, JSON_FILE)) {
    for (const turn of await readTurns(folder, name)) {
      if (turns.has(turn.id))
        throw new CallwrightError(
          "INVALID_SETTINGS",
          `${join(folder, name)}: ${turn.id} is the id of an earlier case.`,
        );
      turns.set(turn.id, turn);
    }
  }
  if (!turns.size)
    throw new CallwrightError("USAGE", `${folder} has no cases. Name a case file, or a folder of BFCL's .json files.`);
  const definition = [...turns.values()];
  const cases = definition.map(singleTurnCase);
  return { name: basename(resolve(folder)), definition, cases, async [Symbol.asyncDispose]() {} };
}

async function readTurns(folder: string, name: string): Promise<SingleTurn[]> {
  const kind = folded(name).replace(/^bfcl_v\d+_|\.json$/g, "");
  const questions = await readLines(join(folder, name), question);
  if (!questions.length) throw new CallwrightError("INVALID_SETTINGS", `${join(folder, name)} is empty.`);
  if (kind.includes("irrelevance")) return questions.map((asked) => turnOf(asked, kind, []));

  const path = await pathInAnyCase(await pathInAnyCase(folder, "possible_answer"), name);
  const answers = new Map((await readLines(path, answer)).map(({ id, ground_truth }) => [id, ground_truth]));
  return questions.map((asked) => {
    const calls = answers.get(asked.id);
    if (!calls) throw new CallwrightError("INVALID_SETTINGS", `${path} has no answer for ${asked.id}.`);
    return turnOf(asked, kind, calls);
  });
}

async function pathInAnyCase(folder: string, name: string): Promise<string> {
  const alike = (await namesIn(folder, /./)).filter((other) => folded(other) === folded(name));
  return join(folder, alike.includes(name) ? name : (alike[0] ?? name));
}

async function readLines<Value>(path: string, schema: z.ZodType<Value>): Promise<Value[]> {
  const { text } = await readUserFile(path, MAX_FILE_BYTES);
  return text.split("\n").flatMap((line, index) => {
    try {
      return line.trim() ? [schema.parse(JSON.parse(line))] : [];
    } catch (error) {
      const [issue] = error instanceof z.ZodError ? error.issues : [];
      const why = issue ? `${z.core.toDotPath(issue.path)}: ${issue.message}` : messageOf(error);
      const message = `${path}:${index + 1}: each line must be a whole single-turn BFCL entry (${why}).`;
      throw new CallwrightError("INVALID_SETTINGS", message);
    }
  });
}

function turnOf(asked: z.infer<typeof question>, kind: string, calls: SingleTurn["calls"]): SingleTurn {
  const [said] = asked.question;
  const earlier = said.slice(0, -1);
  return {
    id: asked.id,
    kind,
    tools: asked.function,
    instructions: earlier.flatMap(({ role, content }) => (role === "system" ? [content] : [])).join("\n\n"),
    history: earlier.filter(({ role }) => role !== "system"),
    prompt: said.at(-1)?.content ?? "",
    calls,
  };
}

/** BFCL writes types as Python does. */
function jsonSchema({ type, properties, items, optional: _, ...rest }: JsonObject): JsonObject {
  const jsonType = typeof type === "string" && JSON_TYPES.has(type) ? JSON_TYPES.get(type) : type;
  const convert = (schema: Json) => (isObject(schema) ? jsonSchema(schema) : schema);
  return {
    ...(jsonType !== undefined && { type: jsonType }),
    ...rest,
    ...(items !== undefined && { items: convert(items) }),
    ...(isObject(properties) && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, convert(schema)])),
    }),
  };
}
