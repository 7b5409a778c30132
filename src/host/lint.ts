import type { JsonObject, JsonSchema } from "../protocol/json.ts";
import type { Tool } from "../protocol/tool.ts";
import { type Subschema, subschemas } from "./subschemas.ts";

export interface Weakness {
  kind: "no-description" | "open-object" | "unbounded-path" | "unbounded-command";
  message: string;
}

const PATH_WORDS = /^(paths?|files?|filenames?|filepath|dir|directory|folder|cwd|source|destination)$/;
const COMMAND_WORDS = /^(commands?|cmd|argv|args|script|shell|code|sql|expression|statement)$/;
const BOUNDS = ["enum", "const", "pattern"];

/** Where a tool's contract lets a model ask for more than its author may have meant. */
export function weaknessesOf(tool: Tool): Weakness[] {
  const found: Weakness[] = [];
  if (!tool.description.trim()) found.push({ kind: "no-description", message: "it has no description" });
  for (const part of subschemas(tool.parameters as JsonObject)) {
    const name = part.path.join(".");
    if (isOpen(part)) found.push({ kind: "open-object", message: `${name || "it"} takes undeclared properties` });
    // A tool that authorizes each call bounds its arguments there.
    if (tool.authorize || BOUNDS.some((keyword) => keyword in part.schema)) continue;
    if (isTextNamed(part, PATH_WORDS)) found.push({ kind: "unbounded-path", message: `${name} can be any path` });
    if (isTextNamed(part, COMMAND_WORDS))
      found.push({ kind: "unbounded-command", message: `${name} can be any command` });
  }
  return found;
}

/** Whether, going by the names of its parameters, a tool runs what it is given. */
export function takesCommand(parameters: JsonSchema): boolean {
  return subschemas(parameters as JsonObject).some((part) => isTextNamed(part, COMMAND_WORDS));
}

function isOpen({ schema, partial }: Subschema): boolean {
  const others = schema.additionalProperties ?? schema.unevaluatedProperties ?? true;
  return schema.type === "object" && !partial && (others === true || JSON.stringify(others) === "{}");
}

/** Goes by the last word of the name: `outputPath` and `output_path` are paths, and `file_type` is not. */
function isTextNamed({ schema, path }: Subschema, words: RegExp): boolean {
  const word =
    path
      .at(-1)
      ?.split(/[_-]|(?<=[a-z])(?=[A-Z])/)
      .at(-1) ?? "";
  return [schema.type].flat().includes("string") && words.test(word.toLowerCase());
}
