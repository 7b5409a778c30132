import { join } from "node:path";

export const COMMAND = join(import.meta.dirname, "../dist/cli/main.js");

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The median time of one call, in milliseconds. Quick work is timed in batches, since the clock is coarse. */
export async function medianMs(work: () => unknown, { rounds = 7, batch = 1, warmUp = 1 } = {}): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < warmUp + rounds; round++) {
    const started = performance.now();
    for (let call = 0; call < batch; call++) {
      const result = work();
      if (result instanceof Promise) await result;
    }
    times.push((performance.now() - started) / batch);
  }
  return median(times.slice(warmUp));
}

type Row = readonly (string | number)[];

/** Prints a row of a Markdown table, with numbers to three significant digits. */
export function printRow(row: Row): void {
  const cells = row.map((cell) =>
    typeof cell === "number" ? cell.toLocaleString("en", { maximumSignificantDigits: 3 }) : cell,
  );
  console.log(`| ${cells.join(" | ")} |`);
}

export function printHeader(header: readonly string[]): void {
  printRow(header);
  printRow(header.map(() => "---"));
}

export function printTable(header: readonly string[], rows: readonly Row[]): void {
  printHeader(header);
  for (const row of rows) printRow(row);
  console.log();
}
