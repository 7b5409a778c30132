import { CallwrightError } from "../protocol/errors.ts";
import type { JsonSchema } from "../protocol/json.ts";
import { Shape } from "./shape.ts";

interface PlainTool {
  name: string;
  description?: string;
  parameters?: JsonSchema;
}

/** A tool as Callwright declares it, or in OpenAI's wrapper. */
export type ToolDeclaration = PlainTool | { type?: string; function: PlainTool };

/** `any` takes every name for a tool and checks no arguments. It is for looking at a reply, not for acting on one. */
export type Tools = readonly ToolDeclaration[] | "any";

export interface OfferedTool {
  name: string;
  parameters: JsonSchema;
}

const ANY_ARGUMENTS: JsonSchema = { type: "object" };

/** What formats wrap around a name by design. */
const NAMESPACE = /^(?:functions|default_api)\.|:\d+$|\.call$/g;
/** What sticks to a name by accident: other namespaces, header words, and a Mistral call id. */
const DEBRIS = [
  /^(?:tools?|functions?|default_api|call)[.:/]/,
  /(?:<\|channel\|>)?(?:commentary|analysis)?(?:json)?$/,
  /\(\)$/,
];
/** How whatever may come before a bare name begins. */
const LEADS = ["[", "print", "call", "tool", "function", "default_api"];
const CALL_ID = /(?=[a-z]*[A-Z\d])(?=[A-Z\d]*[a-z])[a-zA-Z\d]{9}$/;

export class Toolbox {
  readonly tools: OfferedTool[];
  readonly acceptsAny: boolean;
  #anyShape: Shape | undefined;

  constructor(offered: Tools) {
    this.acceptsAny = offered === "any";
    const declarations = offered === "any" ? [] : offered;
    if (!Array.isArray(declarations)) throw new CallwrightError("USAGE", '"tools" must be a list of tools.');
    this.tools = declarations.map((declaration, index) => {
      const tool = declaration?.function ?? declaration;
      if (typeof tool?.name !== "string") throw new CallwrightError("USAGE", `Tool ${index + 1} has no name.`);
      return { name: tool.name, parameters: tool.parameters ?? ANY_ARGUMENTS };
    });
  }

  get isEmpty(): boolean {
    return !this.tools.length && !this.acceptsAny;
  }

  named(name: string): OfferedTool | undefined {
    return this.tools.find((tool) => tool.name === name);
  }

  /** Whether a call with no marker could begin here, going by the text so far. */
  couldBeNamedAt(text: string, at: number): boolean {
    const fits = (start: string) => start.startsWith(text.slice(at, at + start.length));
    return this.acceptsAny || LEADS.some(fits) || this.tools.some(({ name }) => fits(name));
  }

  /** The tool that a written name stands for. A merely similar name is never taken for it. */
  resolve(written: string): { tool: OfferedTool; repaired: boolean } | undefined {
    const exact = this.named(written) ?? this.named(written.replace(NAMESPACE, ""));
    if (exact) return { tool: exact, repaired: false };
    if (this.acceptsAny)
      return { tool: { name: written.replace(NAMESPACE, ""), parameters: ANY_ARGUMENTS }, repaired: false };
    if (written.length > 200) return undefined;
    const name = written.trim().replace(NAMESPACE, "");
    const doubled = /^(.+)\.\1$/.exec(name)?.[1];
    const tool = [doubled ?? name, ...DEBRIS.map((debris) => name.replace(debris, ""))]
      .map(this.named, this)
      .find(Boolean);
    return tool && { tool, repaired: true };
  }

  /** The name without the id that Mistral writes after it, which nothing marks once special tokens are stripped. */
  withoutCallId(written: string): string {
    const name = written.replace(CALL_ID, "");
    const looksRandom = !/^(?:[A-Z]?[a-z]{2,})+\d*$/.test(written.slice(-9));
    return looksRandom && !this.resolve(written) && this.named(name) ? name : written;
  }

  /** For arguments that come before the name. */
  anyShape(): Shape {
    this.#anyShape ??= Shape.union(this.tools.map(({ parameters }) => parameters));
    return this.#anyShape;
  }

  shapeOf(written: unknown): Shape | undefined {
    const tool = typeof written === "string" && !this.acceptsAny ? this.resolve(written)?.tool : undefined;
    return tool && Shape.of(tool.parameters);
  }
}
