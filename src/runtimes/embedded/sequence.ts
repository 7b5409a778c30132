import type {
  ControlledEvaluateInputItem,
  LlamaContext,
  LlamaContextSequence,
  SequenceEvaluateOptions,
  Token,
} from "node-llama-cpp";
import type { PrefixStore } from "./prefix-store.ts";

/** A shorter prefix is evaluated about as fast as it is read back. */
const MIN_STORED_TOKENS = 64;
/** Templates write the opening of a past reply differently, so the next prompt may part from this one that early. */
const REPLY_OPENING_TOKENS = 8;
const MAX_CHECKPOINTS = 12;
/** An evaluation cannot be interrupted, so a CPU takes the prompt in pieces of about a second. */
const CPU_BATCH = 128;

export interface Choice {
  token: Token;
  probability?: number;
}

interface Sampled {
  confidence?: boolean;
  options: SequenceEvaluateOptions;
}

/** The engine's evaluated tokens, kept from one request to the next. */
export class Sequence {
  readonly #state: LlamaContextSequence;
  readonly #store: PrefixStore | undefined;

  constructor(context: LlamaContext, store: PrefixStore | undefined) {
    this.#state = context.getSequence({ checkpoints: { max: MAX_CHECKPOINTS } });
    this.#store = store;
  }

  /**
   * Evaluates as much of a prompt as later requests may want to come back to, and says how many of its tokens needed
   * no evaluation. `fixedPrefix` gives the tokens that hold nothing of the user's, which alone may go to disk.
   */
  async prepare(prompt: Token[], fixedPrefix: () => Promise<Token[]>, signal: AbortSignal): Promise<number> {
    const state = this.#state;
    await this.#rewind(prompt);
    let cached = state.nextTokenIndex;

    if (this.#store || state.needsCheckpoints) {
      // The prefix's last token may join with the first of the user's.
      const candidate = (await fixedPrefix()).slice(0, -1);
      const differsAt = candidate.findIndex((token, index) => token !== prompt[index]);
      const fixed = differsAt < 0 ? candidate : candidate.slice(0, differsAt);
      if (fixed.length - cached >= MIN_STORED_TOKENS) {
        await this.#store?.restore(state, fixed);
        cached = state.nextTokenIndex;
        await this.#evaluate(fixed, signal);
        if (cached < fixed.length) await this.#store?.save(state);
        await state.takeCheckpoint();
      }
    }
    if (state.needsCheckpoints) {
      await this.#evaluate(prompt.slice(0, -REPLY_OPENING_TOKENS), signal);
      await state.takeCheckpoint();
    }
    return cached;
  }

  /** Whether wrong guesses can be taken back cheaply. A recurrent or windowed state would need a checkpoint for each. */
  get canDraft(): boolean {
    return !this.#state.needsCheckpoints && !this.#state.model.fileInsights.swaSize;
  }

  /** The tokens that follow `tokens`, one to a pass, up to the end of the reply. */
  async *continue(tokens: Token[], options: SequenceEvaluateOptions, signal: AbortSignal): AsyncGenerator<Token> {
    yield* this.#state.evaluate(await this.#lastBatch(tokens, signal), options);
  }

  /**
   * One pass over `tokens` and a guess at what follows them. Returns what the model chose after each, for as long as
   * the guess agreed, so the result is the one that single steps would give.
   */
  async check(
    tokens: Token[],
    guess: Token[],
    sampling: (guessed: Token[]) => Sampled,
    signal: AbortSignal,
  ): Promise<Choice[]> {
    const batch = await this.#lastBatch(tokens, signal);
    // The engine starts to forget when only one place is left.
    const guessed = guess.slice(0, Math.max(0, this.#state.contextSize - 2 - tokens.length));
    const first = batch.length - 1;
    const input = [...batch, ...guessed].map(
      (token, index): ControlledEvaluateInputItem =>
        index < first
          ? token
          : [token, { generateNext: { token: true, ...sampling(guessed.slice(0, index - first)) } }],
    );
    const choices: Choice[] = [];
    for (const [index, result] of (await this.#state.controlledEvaluate(input)).slice(first).entries()) {
      const { token, confidence } = result?.next ?? {};
      if (token == null) throw new Error("No token could be sampled.");
      choices.push({ token, probability: confidence });
      if (token !== guessed[index]) break;
    }
    return choices;
  }

  /** Evaluates `tokens` up to their last batch, and returns that. */
  async #lastBatch(tokens: Token[], signal: AbortSignal): Promise<Token[]> {
    await this.#rewind(tokens);
    const left = tokens.length - this.#state.nextTokenIndex;
    await this.#evaluate(tokens.slice(0, -(left % this.#batchSize || this.#batchSize)), signal);
    signal.throwIfAborted();
    return tokens.slice(this.#state.nextTokenIndex);
  }

  get #batchSize(): number {
    return this.#state.model.gpuLayers > 0 ? this.#state.context.batchSize : CPU_BATCH;
  }

  /** Cuts the state back to a prefix of `tokens`, short of the last, whose evaluation yields the next token. */
  async #rewind(tokens: Token[]): Promise<void> {
    const state = this.#state;
    const wanted = tokens.slice(0, -1);
    const shared = state.compareContextTokens(wanted).firstDifferentIndex;
    const window = state.model.fileInsights.swaSize;
    // A sliding window forgets old tokens, and the library would go on from a place whose window is partly gone.
    const isForgotten =
      window && shared < state.nextTokenIndex && state.stateCellsStartIndex > Math.max(0, shared - window);
    await state.adaptStateToTokens(isForgotten ? [] : wanted, false);
  }

  async #evaluate(tokens: Token[], signal: AbortSignal): Promise<void> {
    for (let start = this.#state.nextTokenIndex; start < tokens.length; start += this.#batchSize) {
      signal.throwIfAborted();
      await this.#state.evaluateWithoutGeneratingNewTokens(tokens.slice(start, start + this.#batchSize));
    }
  }
}
