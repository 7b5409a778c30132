import { isAbsolute } from "node:path";
import { parseDocument, stringify } from "yaml";
import * as z from "zod";
import { RUNTIMES } from "../protocol/model.ts";
import { checkedSchema } from "../schema/check.ts";
import { parseDataFile, yamlOf } from "./data-file.ts";
import { mcpServersSchema } from "./mcp-file.ts";
import type { UserFile } from "./user-file.ts";

const text = z.string().min(1);
const count = z.int().positive();
const share = z.number().min(0).max(1);

/** As in .gitignore, a denial may begin with a slash, which anchors it. A path into a home or a volume is absolute. */
const OUTSIDE_WORKSPACE = /^\/|^!?(?:~|[a-z]:[\\/])|^!\/(?:home|Users|Volumes|mnt|root)\/[^*]|(?:^|\/)\.\.(?:\/|$)/i;

/** Validated strictly, because a mistyped denial would deny nothing. */
const globs = z.array(
  z
    .string()
    .overwrite((glob) => glob.trim().replace(/^!\s+/, "!"))
    .min(1)
    .refine((glob) => !/^!?[“”„‘’]/.test(glob), 'has curly quotes. Use plain ones: ".')
    .refine((glob) => !OUTSIDE_WORKSPACE.test(glob), "must be relative to the workspace, and stay inside it.")
    .refine((glob) => !/\\(?![()[\]{}?!])/.test(glob), "must separate folders with / and not with \\."),
);

const jsonSchema = z.record(z.string(), z.unknown()).superRefine((schema, context) => {
  const fault = checkedSchema(schema);
  if (typeof fault === "string") context.addIssue(`is not a valid JSON Schema: ${fault}.`);
});

const commandTool = z.strictObject({
  name: z.string().regex(/^[\w-]{1,64}$/, "may hold only letters, digits, _ and -, and 64 at most."),
  description: text,
  argv: z.array(z.string()).min(1),
  parameters: jsonSchema.default({ type: "object", properties: {}, additionalProperties: false }),
});

const settings = z
  .strictObject({
    name: text,
    model: text,
    url: text,
    runtime: z.enum(RUNTIMES),
    contextSize: count,
    sampling: z
      .strictObject({
        temperature: z.number().min(0),
        topP: share,
        topK: z.int().min(0),
        minP: share,
        presencePenalty: z.number(),
        frequencyPenalty: z.number(),
        seed: z.int(),
      })
      .partial(),
    think: z.boolean(),
    instructions: z.string(),
    workspace: text.refine((path) => isAbsolute(path) || /^~[\\/]/.test(path), "must be absolute, or begin with ~/."),
    tools: z.array(text),
    commandTools: z.array(commandTool),
    mcpServers: mcpServersSchema,
    limits: z
      .strictObject({
        steps: count,
        calls: count,
        repeats: count,
        resultBytes: count,
        tokens: count,
        seconds: z.number().positive(),
        cost: z.number().min(0),
      })
      .partial(),
    permissions: z
      .strictObject({ read: globs, write: globs, programs: z.array(text), network: z.array(text) })
      .partial(),
  })
  .partial();

/** A profile as it is written, in which everything may be left out. */
export type AgentSettings = z.infer<typeof settings>;

export function parseAgentFile(file: UserFile, name: string): AgentSettings {
  const named = settings.refine((agent) => (agent.name ?? name).toLowerCase() === name.toLowerCase(), {
    path: ["name"],
    message: `must be "${name}", as the file is called, or be left out.`,
  });
  return parseDataFile(file, named);
}

export function profileText(agent: AgentSettings): string {
  return stringify(agent, { lineWidth: 0 });
}

/** A valid profile's text, comments and all, fit to be saved under another name. */
export function renamedCopy(file: UserFile, from: string, to: string): string {
  if (parseAgentFile(file, from).name === undefined) return yamlOf(file);
  const document = parseDocument(yamlOf(file));
  document.set("name", to);
  return document.toString({ lineWidth: 0 });
}
