const KEPT_LINE_START = 64;
const KEPT_TAIL = 400;

/** Follows prose as it passes, to tell whether the next character is quoted and what leads up to it. */
export class Markdown {
  /** The latest text. */
  tail = "";
  /** Nothing but white space has passed. */
  isEmpty = true;
  lineIsBlank = true;
  #lineStart = "";
  #fence = "";
  /** The length of the run of backticks that opened a code span on this line. */
  #span = 0;
  #backticks = 0;

  get inCodeSpan(): boolean {
    return this.#span > 0 ? this.#backticks !== this.#span : this.#backticks > 0;
  }

  /** In a code block, a code span or a block quotation. */
  get isQuoted(): boolean {
    return this.#fence !== "" || this.inCodeSpan || /^\s*>/.test(this.#lineStart);
  }

  get isIndented(): boolean {
    return this.lineIsBlank && /^(?: {4}|\t)/.test(this.#lineStart);
  }

  /** After a space, in a line that has words already. */
  get isMidSentence(): boolean {
    return !this.lineIsBlank && /[ \t("'“]$/.test(this.tail);
  }

  pass(text: string): void {
    this.tail = (text.length < KEPT_TAIL ? this.tail + text : text).slice(-KEPT_TAIL);
    for (let at = 0; at < text.length; at++) {
      const char = text.charAt(at);
      if (char === "`") this.#backticks++;
      else if (this.#backticks) this.#endRun();
      if (char === "\n") this.#endLine();
      else {
        if (this.#lineStart.length < KEPT_LINE_START) this.#lineStart += char;
        if (this.lineIsBlank && char.trim()) this.isEmpty = this.lineIsBlank = false;
      }
    }
  }

  #endRun(): void {
    if (!this.#span) this.#span = this.#backticks;
    else if (this.#span === this.#backticks) this.#span = 0;
    this.#backticks = 0;
  }

  #endLine(): void {
    const line = this.#lineStart.trim();
    if (this.#fence) {
      if (line.startsWith(this.#fence) && /^(?:`+|~+)$/.test(line)) this.#fence = "";
    } else this.#fence = this.#span >= 3 ? "`".repeat(this.#span) : (/^~{3,}/.exec(line)?.[0] ?? "");
    this.#lineStart = "";
    this.#span = 0;
    this.lineIsBlank = true;
  }
}
