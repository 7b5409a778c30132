/** A whole job in a folder of its own. Any given file that `expect.files` does not name must stay as it was. */
export interface Job {
  id: string;
  prompt: string;
  files?: Record<string, string>;
  expect: {
    answer?: RegExp;
    /** Exact text (white space at the ends aside), a pattern, or null for a file that must be gone. */
    files?: Record<string, string | RegExp | null>;
    /** A command line, run in the sandbox afterwards, that must succeed and print this. */
    run?: [command: string, output: RegExp];
  };
}

export function lines(count: number, line: (index: number) => string): string {
  return `${Array.from({ length: count }, (_, index) => line(index)).join("\n")}\n`;
}

/** For a file that may change in any way, since a command judges it. */
export const ANYTHING = /./;
