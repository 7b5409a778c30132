import type { Template } from "@huggingface/jinja";
import { CallwrightError, messageOf } from "../protocol/errors.ts";
import { wireTools } from "../schema/wire.ts";
import type { Conversation } from "./control-tokens.ts";
import { type Dialect, speak } from "./dialect.ts";
import { compileTemplate } from "./jinja.ts";
import { probeTemplate } from "./probe.ts";

export interface EdgeTokens {
  bos: string;
  eos: string;
}

/** A model's own Jinja chat template. */
export class ChatTemplate {
  /** It shows the model its tools, its earlier calls and their results. */
  readonly nativeTools: boolean;
  /** It is written for a model that thinks before it answers. */
  readonly reasons: boolean;
  readonly #dialect: Dialect;
  readonly #template: Template;
  readonly #edges: EdgeTokens;

  constructor(source: string, edges: EdgeTokens) {
    this.#template = explainFailure("cannot be read", () => compileTemplate(source));
    this.#edges = edges;
    this.reasons = /think|reasoning/i.test(source);
    const probed = probeTemplate((conversation, dialect) => this.#render(conversation, dialect));
    this.#dialect = probed.dialect;
    this.nativeTools = probed.nativeTools;
    // A template that can render nothing should fail now, before anyone relies on it.
    this.render({ messages: [{ role: "user", content: "Hello" }], tools: [] });
  }

  /** The prompt, up to the point where the reply begins. */
  render(conversation: Conversation, think?: boolean): string {
    return explainFailure("refused the conversation", () => this.#render(conversation, this.#dialect, think));
  }

  /** The start of the prompt that comes from the tools and the first `count` messages: by default, the instructions. */
  fixedPrefix({ messages, tools }: Conversation, think?: boolean, count?: number): string {
    const placeholder = "\u{10FFFF}";
    const fixed = messages.slice(0, count ?? (messages[0]?.role === "system" ? 1 : 0));
    const prompt = this.render({ messages: [...fixed, { role: "user", content: placeholder }], tools }, think);
    return prompt.slice(0, Math.max(0, prompt.indexOf(placeholder)));
  }

  #render({ messages, tools }: Conversation, dialect: Dialect, think?: boolean): string {
    return this.#template.render({
      messages: speak(messages, dialect),
      ...((tools.length > 0 || dialect.emptyToolList) && { tools: wireTools(tools, dialect.schemas) }),
      add_generation_prompt: true,
      bos_token: this.#edges.bos,
      eos_token: this.#edges.eos,
      // Dropping old reasoning would change the prompt's middle, and everything after it would be evaluated again.
      preserve_thinking: true,
      clear_thinking: false,
      ...(think !== undefined && { enable_thinking: think, thinking: think }),
      ...(think === false && { reasoning_effort: "low" }),
    });
  }
}

function explainFailure<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    const reason = messageOf(cause).replace(/\s+/g, " ").slice(0, 200);
    throw new CallwrightError(
      "TEMPLATE_ERROR",
      `The model's chat template ${what} (${reason}). Use a newer file of this model, or another model.`,
      { cause },
    );
  }
}
