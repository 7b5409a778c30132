import { ToolError } from "../protocol/errors.ts";
import type { Artifacts } from "../protocol/journal.ts";
import type { Tool } from "../protocol/tool.ts";

export const READ_RESULT = "read_result";

const PAGE_BYTES = 8000;
/** Room for the note that says where the rest is. */
const NOTE_BYTES = 120;
/** The end of a result often holds its conclusion, such as the count of failed tests. */
const TAIL_SHARE = 0.25;

/** The nearest offset, at or before this one, that does not split a character. */
function boundary(bytes: Buffer, offset: number): number {
  let at = offset;
  while (at > 0 && ((bytes[at] ?? 0) & 0xc0) === 0x80) at--;
  return at;
}

function howToGoOn(id: string, offset: number): string {
  return `call ${READ_RESULT} with id "${id}" and offset ${offset}`;
}

/** The text if it fits; otherwise its start and end, and how to read the rest of the artifact `id`. */
export function excerpt(text: string, maxBytes: number, id?: string): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const bytes = Buffer.from(text);
  const room = Math.max(0, maxBytes - NOTE_BYTES);
  const headEnd = boundary(bytes, Math.floor(room * (1 - TAIL_SHARE)));
  const tailStart = boundary(bytes, bytes.length - Math.floor(room * TAIL_SHARE));
  const note = `${tailStart - headEnd} bytes left out${id ? `; to read them, ${howToGoOn(id, headEnd)}` : ""}`;
  return `${bytes.toString("utf8", 0, headEnd)}\n[${note}]\n${bytes.toString("utf8", tailStart)}`;
}

export function readResultTool(artifacts: Artifacts): Tool<unknown, { id: string; offset: number }> {
  return {
    name: READ_RESULT,
    description: "Read more of a result that was cut short.",
    parameters: {
      type: "object",
      properties: { id: { type: "string" }, offset: { type: "integer", minimum: 0 } },
      required: ["id", "offset"],
      additionalProperties: false,
    },
    effect: "read",
    async execute({ id, offset }, { runId }) {
      const text = await artifacts.get(runId, id);
      if (text === undefined) throw new ToolError("NOT_FOUND", `No result is kept under the id "${id}".`);
      const bytes = Buffer.from(text);
      if (offset >= bytes.length) throw new ToolError("VALIDATION_ERROR", `offset must be less than ${bytes.length}.`);
      const end = boundary(bytes, offset + PAGE_BYTES);
      const note = end < bytes.length ? `${bytes.length - end} bytes remain; ${howToGoOn(id, end)}` : "end of result";
      return `${bytes.toString("utf8", boundary(bytes, offset), end)}\n[${note}]`;
    },
  };
}
