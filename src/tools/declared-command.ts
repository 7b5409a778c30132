import { defineTool } from "../host/define-tool.ts";
import type { CommandTool } from "../protocol/agent-profile.ts";
import { CallwrightError, ToolError } from "../protocol/errors.ts";
import { isObject, type JsonObject } from "../protocol/json.ts";
import type { Tool } from "../protocol/tool.ts";
import { checkPaths } from "../sandbox/commands/check-paths.ts";
import { LIMITS } from "../sandbox/commands/runner/messages.ts";
import type { Sandbox } from "../sandbox/commands/sandbox.ts";
import { spell } from "../shell/parse-words.ts";
import type { CommandCalls, Line } from "./command-calls.ts";

const SLOT = /^\{(\w+)\}$/;
const PATIENCE_MS = (LIMITS.minutesWithoutPort + 1) * 60_000;

/** A profile's narrow tool. It waits for its end, since the agent may have no other way to. */
export function declaredTool(declared: CommandTool, sandbox: Sandbox, calls: CommandCalls): Tool {
  const { name, description, argv, parameters } = declared;
  const slots = isObject(parameters.properties) ? parameters.properties : {};
  const fault = faultIn(argv, slots);
  if (fault) throw new CallwrightError("INVALID_SETTINGS", `The argv of the tool ${name} ${fault}.`);

  function fill(slot: string, args: JsonObject): string[] {
    const given = Object.hasOwn(args, slot) ? [args[slot] ?? []].flat() : [];
    const schema = slots[slot];
    return given.map((value) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      const isListed = isObject(schema) && "enum" in schema;
      // An option could turn the fixed command into another one.
      if (text.startsWith("-") && !isListed) {
        throw new ToolError("VALIDATION_ERROR", `${slot} must not begin with "-".`);
      }
      return text;
    });
  }

  function lineOf(args: unknown): Line {
    const filled = argv.flatMap((element) => {
      const slot = SLOT.exec(element)?.[1];
      return slot ? fill(slot, args as JsonObject) : [element];
    });
    const words = filled.map((text) => [{ text }]);
    const commands = [{ assignments: [], words, redirects: [] }];
    return {
      text: words.map(spell).join(" "),
      statements: [{ background: false, pipelines: [{ when: "always", commands }] }],
    };
  }

  return defineTool({
    name,
    description,
    parameters,
    limits: { timeoutMs: 2 * PATIENCE_MS },
    authorize(args) {
      checkPaths(lineOf(args).statements, sandbox.workspace);
      return true;
    },
    preview(args, call) {
      const line = lineOf(args);
      return calls.preview(line, [line.text], call);
    },
    execute: (args, call) => calls.run(lineOf(args), { patienceMs: PATIENCE_MS }, call),
  }) as Tool;
}

function faultIn(argv: string[], slots: JsonObject): string | undefined {
  if (!argv[0] || SLOT.test(argv[0])) return "must begin with a fixed program";
  const unknown = argv.find((element) => SLOT.test(element) && !Object.hasOwn(slots, element.slice(1, -1)));
  if (unknown) return `has the slot ${unknown}, which is not among its parameters`;
  const partial = argv.find(
    (element) => !SLOT.test(element) && Object.keys(slots).some((slot) => element.includes(`{${slot}}`)),
  );
  return partial && `has a slot inside ${partial}; make the slot an element of its own`;
}
