import { type ParserOptions, parse, type Reading, type Tools } from "../parse/index.ts";
import { CallwrightError, messageOf } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { splitLines } from "../protocol/lines.ts";
import type { FinishReason } from "../protocol/model.ts";
import { printable, printableLine } from "../protocol/printable.ts";
import { boundPatterns } from "../system/bounded-patterns.ts";
import { inputChunks, readInput } from "./input.ts";

interface ParseFlags {
  jsonl?: boolean;
  tools?: string;
  json?: boolean;
  finish?: FinishReason;
  inReasoning?: boolean;
}

type Defaults = ParserOptions & { finish?: FinishReason };

const SHOWN_VALUE_LENGTH = 200;

/** A list of tools, one tool, or a request that has a `tools` key. */
async function readTools(file: string): Promise<Tools> {
  const text = await readInput(file);
  try {
    const json = JSON.parse(text);
    return [json?.tools ?? json].flat();
  } catch (error) {
    throw new CallwrightError("USAGE", `${file} is not JSON: ${messageOf(error)}`);
  }
}

function explain({ reasoning, content, calls, problems }: Reading): string {
  const prose = (title: string, text: string) =>
    text.trim() ? [title, printable(text.trimEnd()).replace(/^/gm, "  ")] : [];
  const lines = [...prose("Reasoning", reasoning), ...prose("Text", content)];
  for (const call of calls) {
    lines.push(`Call ${printableLine(call.name)} (${call.format})`);
    for (const [key, value] of Object.entries(call.arguments))
      lines.push(printableLine(`  ${key}: ${JSON.stringify(value)}`, SHOWN_VALUE_LENGTH));
    if (call.repairs.length) lines.push(`  Repaired: ${call.repairs.map(({ kind }) => kind).join(", ")}`);
  }
  for (const { code, message } of problems) lines.push(`Problem ${code}`, `  ${printableLine(message)}`);
  if (!calls.length && !problems.length) lines.push("No tool call.");
  return lines.join("\n");
}

function parseLine(line: unknown, defaults: Defaults): Reading {
  if (!isObject(line) || typeof line.text !== "string") throw new Error('It must be an object with a "text" string.');
  const finish = line.finish ?? defaults.finish;
  const tools = (line.tools ?? defaults.tools) as Tools;
  if (finish !== undefined && finish !== "stop" && finish !== "length" && finish !== "tool_calls")
    throw new Error('"finish" must be "stop" or "length".');
  return parse(line.text, { ...defaults, tools, finish: finish === "length" ? finish : "stop" });
}

async function parseLines(file: string | undefined, defaults: Defaults): Promise<number> {
  let exitCode = 0;
  let number = 0;
  for await (const text of splitLines(inputChunks(file))) {
    number++;
    if (!text.trim()) continue;
    let id: unknown = null;
    try {
      const line = JSON.parse(text);
      id = line?.id ?? null;
      console.log(JSON.stringify({ id, ...parseLine(line, defaults) }));
    } catch (error) {
      const message = `Line ${number}: ${messageOf(error)}`;
      console.error(`callwright: ${printableLine(message)}`);
      console.log(
        JSON.stringify({ id, content: "", reasoning: "", calls: [], problems: [{ code: "BAD_LINE", message }] }),
      );
      exitCode = 1;
    }
  }
  return exitCode;
}

export async function parseCommand(file: string | undefined, flags: ParseFlags): Promise<number> {
  if (file === undefined && process.stdin.isTTY)
    throw new CallwrightError("USAGE", "Name a file that holds a reply, or pipe one in.");
  boundPatterns();
  const tools = flags.tools === undefined ? "any" : await readTools(flags.tools);
  const options: Defaults = { tools, finish: flags.finish, startsInReasoning: flags.inReasoning };
  if (flags.jsonl) return parseLines(file, options);

  const saved = await readInput(file);
  // When every line ends in CRLF, an editor wrote them and not the model.
  const reading = parse(/(?<!\r)\n/.test(saved) ? saved : saved.replaceAll("\r\n", "\n"), options);
  console.log(flags.json ? JSON.stringify(reading) : explain(reading));
  if (tools === "any" && reading.calls.length) console.error("Names and arguments are not checked without --tools.");
  return 0;
}
