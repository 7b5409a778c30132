import type { LlamaModel, Token } from "node-llama-cpp";
import { controlTokenPattern, tokenizeGuarded } from "../../prompt/control-tokens.ts";

const TOKEN_TYPE = { unknown: 2, control: 3, userDefined: 4, byte: 6 };

/** Byte-level vocabularies write a printable byte as itself, and the others as the code points from 256 on. */
const UNPRINTABLE_BYTES = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
);

export class Vocabulary {
  readonly controlTokens: RegExp;
  readonly #model: LlamaModel;
  readonly #texts: readonly string[];
  readonly #types: readonly number[];
  readonly #isByteLevel: boolean;

  constructor(model: LlamaModel, template: string) {
    const { tokens, token_type: types = [], model: kind } = model.fileInfo.metadata.tokenizer.ggml;
    this.#model = model;
    this.#texts = tokens;
    this.#types = types;
    this.#isByteLevel = kind === "gpt2";
    const isControl = (text: string, id: number) =>
      types[id] === TOKEN_TYPE.control ||
      // The engine promotes some tokens by name, such as `</s>`, whatever the file says.
      (text.startsWith("<") && model.isEogToken(id as Token)) ||
      // Other added tokens are ordinary words, such as Gemma's runs of spaces and HTML tags.
      (this.#isVerbatim(id) && /\p{L}/u.test(text) && template.includes(text));
    this.controlTokens = controlTokenPattern(tokens.filter(isControl));
  }

  async tokenize(prompt: string, mark: string | undefined): Promise<Token[]> {
    const tokens = await tokenizeGuarded(prompt, mark, (text) => this.#model.tokenize(text, true));
    const { bos, shouldPrependBosToken } = this.#model.tokens;
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  /** The library's `detokenize` will not do: for some models it drops the space in `a != b`. */
  bytesOf(token: Token): Uint8Array {
    const text = this.#texts[token] ?? "";
    if (this.#isVerbatim(token)) return Buffer.from(text);
    if (this.#types[token] === TOKEN_TYPE.byte) return Buffer.from(text.slice("<0x".length, -1), "hex");
    if (!this.#isByteLevel) return Buffer.from(text.replaceAll("▁", " "));
    return Uint8Array.from(text, (character) => {
      const code = character.charCodeAt(0);
      return UNPRINTABLE_BYTES[code - 256] ?? code;
    });
  }

  #isVerbatim(id: number): boolean {
    const type = this.#types[id];
    return type === TOKEN_TYPE.control || type === TOKEN_TYPE.userDefined || type === TOKEN_TYPE.unknown;
  }
}
