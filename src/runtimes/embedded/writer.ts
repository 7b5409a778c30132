import { randomInt } from "node:crypto";
import type { LlamaGrammarEvaluationState, SequenceEvaluateOptions, Token } from "node-llama-cpp";
import type { Constraint, ModelRequest, Sampling } from "../../protocol/model.ts";
import { schemaGrammar } from "../../schema/grammar.ts";
import { pendingTrigger } from "../raw.ts";
import type { Drafter } from "./drafter.ts";
import type { Loaded } from "./load.ts";
import type { Choice, Sequence } from "./sequence.ts";
import type { Vocabulary } from "./vocabulary.ts";

const PENALTY_WINDOW = 64;

export interface Assignment {
  prompt: Token[];
  request: ModelRequest;
  sampling: Sampling;
  drafter: Drafter | undefined;
  signal: AbortSignal;
}

/** Chooses the tokens of a reply: first freely, up to the constraint's trigger, and then under it. */
export class Writer {
  readonly #loaded: Loaded;
  readonly #vocabulary: Vocabulary;
  readonly #sequence: Sequence;

  constructor(loaded: Loaded, vocabulary: Vocabulary, sequence: Sequence) {
    this.#loaded = loaded;
    this.#vocabulary = vocabulary;
    this.#sequence = sequence;
  }

  /** The text of each token. */
  async *write(assignment: Assignment): AsyncGenerator<{ piece: string; probability?: number }> {
    const { prompt, request, sampling, drafter, signal } = assignment;
    const reply: Token[] = [];
    // The library's own seed is the current second, with which a quick retry would repeat the mistake.
    const seed = sampling.seed ?? randomInt(2 ** 31);
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const read = (token: Token) => decoder.decode(this.#vocabulary.bytesOf(token), { stream: true });
    const trigger = pendingTrigger(request);
    let lead = "";

    if (trigger || !request.constraint) {
      let recent = "";
      let triggerEnd = -1;
      for await (const { token, probability } of this.#freeTokens(assignment, reply, seed)) {
        const piece = read(token);
        drafter?.add(piece);
        recent = recent.slice(-trigger.length || recent.length) + piece;
        triggerEnd = trigger && recent.includes(trigger) ? recent.indexOf(trigger) + trigger.length : -1;
        // A token that runs past the trigger has escaped the constraint, so it is chosen again under it.
        if (triggerEnd >= 0 && triggerEnd < recent.length) {
          lead = piece.slice(0, triggerEnd - recent.length);
          break;
        }
        reply.push(token);
        yield { piece, probability };
        if (triggerEnd >= 0) break;
      }
      if (triggerEnd < 0) return;
    }

    const grammarEvaluationState = await this.#grammar(request.constraint ?? { schema: {} }, lead);
    const options = { ...evaluateOptions({ ...sampling, seed }, () => reply), grammarEvaluationState };
    for await (const token of this.#sequence.continue([...prompt, ...reply], options, signal)) {
      reply.push(token);
      yield { piece: read(token) };
    }
  }

  /** The caller adds each token that it keeps to `reply`. */
  async *#freeTokens(assignment: Assignment, reply: readonly Token[], seed: number): AsyncGenerator<Choice> {
    const { prompt, request, sampling, drafter, signal } = assignment;
    const { model } = this.#loaded;
    // A seed for each place makes a token's choice the same whether or not it was guessed.
    const samplingAfter = (guessed: Token[]) => ({
      confidence: request.probabilities,
      options: evaluateOptions({ ...sampling, seed: seed + reply.length + guessed.length }, () => [
        ...reply,
        ...guessed,
      ]),
    });
    for (;;) {
      const guess = drafter?.guess((text) => model.tokenize(text, true, "trimLeadingSpace")) ?? [];
      for (const choice of await this.#sequence.check([...prompt, ...reply], guess, samplingAfter, signal)) {
        if (model.isEogToken(choice.token)) return;
        yield choice;
      }
    }
  }

  async #grammar({ schema, after }: Constraint, lead: string): Promise<LlamaGrammarEvaluationState> {
    const { library, llama, model } = this.#loaded;
    const grammar = await llama.createGrammar({ grammar: schemaGrammar(schema, lead, { bareQuotes: Boolean(after) }) });
    return new library.LlamaGrammarEvaluationState({ model, grammar });
  }
}

function evaluateOptions(sampling: Sampling, reply: () => Token[]): SequenceEvaluateOptions {
  const { presencePenalty, frequencyPenalty, repeatPenalty: penalty = 1, ...shaping } = sampling;
  if (!presencePenalty && !frequencyPenalty && penalty === 1) return shaping;
  const punishTokens = () => reply().slice(-PENALTY_WINDOW);
  return { ...shaping, repeatPenalty: { penalty, presencePenalty, frequencyPenalty, punishTokens } };
}
