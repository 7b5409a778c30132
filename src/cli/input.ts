import { createReadStream } from "node:fs";
import { CallwrightError } from "../protocol/errors.ts";

/** A file, or standard input, as text without a byte order mark. */
export async function* inputChunks(file = "-"): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const bytes of file === "-" ? process.stdin : createReadStream(file))
      yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  } catch (error) {
    const why = (await import("../config/user-file.ts")).whyUnreadable(error);
    throw new CallwrightError("USAGE", `Cannot read ${file === "-" ? "standard input" : file}: ${why}`);
  }
}

export async function readInput(file?: string): Promise<string> {
  return (await Array.fromAsync(inputChunks(file))).join("");
}
