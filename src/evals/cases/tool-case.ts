import type { Tool } from "../../protocol/tool.ts";
import { play } from "../play.ts";
import type { Case } from "../suite.ts";
import { type Expectation, type ExpectedCall, judgeCalls } from "./judge.ts";
import { fits, type Pattern, patternText } from "./matching.ts";

/** A case as it is written, in a user's file or in the acceptance suite. */
export interface WrittenCase extends Pick<Expectation, "allow" | "mayFail"> {
  id: string;
  kind?: string;
  instructions?: string;
  prompt: string;
  /** The names of the tools to offer; all of them when absent. */
  tools?: string[];
  /** Each is a tool's name with the arguments expected. */
  calls: Record<string, Record<string, Pattern>>[];
  answer?: (string | RegExp)[];
}

export function expectedCalls(calls: WrittenCase["calls"]): ExpectedCall[] {
  return calls
    .flatMap(Object.entries<Pattern>)
    .map(([name, pattern]) => ({ name, shown: patternText(pattern), accepts: (args) => fits(args, pattern) }));
}

export function toolCase(written: WrittenCase, makeTools: () => Tool[]): Case {
  const { id, kind = "case", instructions, prompt } = written;
  const calls = expectedCalls(written.calls);
  return {
    id,
    kind,
    async run(subject) {
      const tools = makeTools().filter(({ name }) => written.tools?.includes(name) ?? true);
      return judgeCalls(await play(subject, { tools, instructions, prompt }), { ...written, calls });
    },
  };
}
