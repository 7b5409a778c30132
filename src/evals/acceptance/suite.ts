import { mockTool } from "../cases/mock-tool.ts";
import { toolCase } from "../cases/tool-case.ts";
import type { Suite } from "../suite.ts";
import { CASES } from "./cases.ts";
import { TOOLS } from "./tools.ts";

const instructions = "You work at a library's desk. If a request lacks something that a tool needs, ask for it.";

export function acceptanceSuite(): Suite {
  const cases = Object.entries(CASES).flatMap(([kind, group]) =>
    group.map((written) => toolCase({ ...written, kind, instructions }, () => TOOLS.map(mockTool))),
  );
  return { name: "acceptance", definition: [instructions, TOOLS, CASES], cases, async [Symbol.asyncDispose]() {} };
}
