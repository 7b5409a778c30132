import { CALL_OPENER } from "../prompt/prompted.ts";
import type { Json } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/messages.ts";
import type { Weighed, WeighedArgument, WeighedCall } from "../protocol/second-look.ts";

/** A piece of the raw reply, and the probability that the model gave it. */
export interface Mark {
  start: number;
  end: number;
  probability: number;
}

const CALL_HEAD = /\{\s*"name":\s*"([^"]*)",\s*"arguments":\s*(?=\{)/g;
const JSON_PART = /"(?:[^"\\]|\\.)*"(\s*:)?|[{}[\],]/gs;

interface Member {
  key: string;
  before: number;
  valueStart: number;
  end: number;
}

/** Where the members of the object that opens at `open` stand, and where it ends. Nothing, if it does not. */
function objectAt(raw: string, open: number): { members: Member[]; end: number } | undefined {
  const members: Member[] = [];
  let [depth, before] = [0, open + 1];
  for (const { 0: part, 1: colon, index } of raw.slice(open).matchAll(JSON_PART)) {
    const at = open + index;
    if (colon && depth === 1)
      members.push({ key: part.slice(1, -colon.length - 1), before, valueStart: at + part.length, end: at });
    const last = members.at(-1);
    if (last && depth === 1 && (part === "," || part === "}")) last.end = before = at;
    if (part === "{" || part === "[") depth++;
    if ((part === "}" || part === "]") && --depth === 0) return { members, end: at };
  }
  return undefined;
}

/** A value that needs the parser's repairs counts as the text that it is. */
function readValue(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Reads a reply in the prompted format. Text with no mark, such as a prefill, counts as certain. */
export function weigh(raw: string, marks: readonly Mark[], tools: readonly ToolSpec[]): Weighed | undefined {
  if (!raw.trimStart().startsWith(CALL_OPENER)) return undefined;
  const certainty = (from: number, to: number) =>
    marks.reduce(
      (least, { start, end, probability }) => (end > from && start < to ? Math.min(least, probability) : least),
      1,
    );
  const weighArgument = ({ key, before, valueStart, end }: Member): WeighedArgument => ({
    key,
    value: readValue(raw.slice(valueStart, end)),
    before,
    keyCertainty: certainty(before, valueStart),
    certainty: certainty(valueStart, end),
  });

  const calls: WeighedCall[] = [];
  let open: Weighed["open"];
  let read = 0;
  for (const { 0: head, 1: name = "", index: start } of raw.matchAll(CALL_HEAD)) {
    if (start < read) continue;
    const args = objectAt(raw, start + head.length);
    const tool = tools.find((offered) => offered.name === name);
    const nameCertainty = certainty(start, start + head.length);
    if (!args) {
      open = { name, tool, nameCertainty, length: raw.length - start - head.length };
      break;
    }
    read = args.end;
    calls.push({
      name,
      tool,
      start,
      end: args.end,
      nameCertainty,
      arguments: args.members.map(weighArgument),
    });
  }
  return { raw, callCertainty: certainty(0, raw.indexOf(CALL_OPENER) + CALL_OPENER.length), calls, open };
}
