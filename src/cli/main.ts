#!/usr/bin/env node
import { CommanderError } from "commander";
import { CallwrightError, codeOf, type FailureCode, messageOf } from "../protocol/errors.ts";
import { printableLine } from "../protocol/printable.ts";
import { program } from "./commands.ts";
import { assertNodeVersion } from "./node-version.ts";

const EXIT_CODES: Partial<Record<FailureCode, number>> = { USAGE: 2, NEEDS_PERSON: 3 };

function report(error: unknown): number {
  if (error instanceof SuppressedError) return report(error.suppressed);
  // Commander has printed its own line.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof Error && error.name === "AbortError") return 130;
  const remedy = codeOf(error) === "ENOSPC" ? ". The disk is full; free some space and try again." : "";
  console.error(`callwright: ${printableLine(messageOf(error))}${remedy}`);
  if (process.env.CALLWRIGHT_DEBUG) console.error(error);
  return (error instanceof CallwrightError && EXIT_CODES[error.code]) || 1;
}

// When its output cannot be written, a run still has to finish and clean up.
let lostOutput: Error | undefined;
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    // A reader such as `head` may leave early, which is no failure.
    if (codeOf(error) !== "EPIPE") lostOutput ??= error;
  });
}
process.on("exit", () => {
  if (!lostOutput) return;
  const status = report(lostOutput);
  process.exitCode ||= status;
});

try {
  assertNodeVersion();
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
