import type { FinishReason } from "../protocol/model.ts";
import { readArguments } from "./call.ts";
import { MAX_REPLY_LENGTH } from "./limits.ts";
import { PROBLEMS } from "./problems.ts";
import { type Attempt, type Settled, settle } from "./settle.ts";
import type { Shape } from "./shape.ts";
import { Source } from "./source.ts";
import { syntaxFor } from "./syntax.ts";
import { Toolbox, type Tools } from "./toolbox.ts";
import { Cursor, Unreadable } from "./values/value.ts";

const NO_ARGUMENTS = /\s*(?:null|\[\])?\s*$/y;
const SURPLUS = /(?:```|[\s}\]])+/y;

function read(cursor: Cursor, shape: Shape | undefined): Attempt["arguments"] {
  const { text, isCut } = cursor.source;
  if (text.length > MAX_REPLY_LENGTH) return new Unreadable(PROBLEMS.tooLong.code, PROBLEMS.tooLong.message);
  if (!isCut && text.length < 100 && cursor.take(NO_ARGUMENTS)) return null;
  try {
    const written = readArguments(cursor, { name: "native", values: "json" }, shape);
    if (written === undefined) return cursor.expected("a JSON object");
    if (cursor.take(SURPLUS)?.[0].trim()) cursor.repair("extra-bracket");
    return cursor.peek() ? cursor.expected("the end of the arguments") : written;
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}

/** Reads a call that a server has already split out, with the same repairs and checks. Spans are in `argumentsText`. */
export function readNativeCall(
  name: string,
  argumentsText: string,
  { tools, finish = "stop" }: { tools: Tools; finish?: FinishReason },
): Settled {
  const toolbox = new Toolbox(tools);
  const cursor = new Cursor(new Source(argumentsText, finish), syntaxFor(), 0);
  const written = read(cursor, toolbox.shapeOf(name));
  return settle(
    { name, arguments: written, format: "native", repairs: cursor.repairs, span: [0, argumentsText.length] },
    toolbox,
  );
}
