import { stripVTControlCharacters } from "node:util";

const [HEAD, TAIL] = [1200, 1800];

/** The beginning and the end of some output, in constant memory. Compilers put the cause first, and test runners last. */
export class Excerpt {
  #head = "";
  #tail = "";
  #length = 0;

  add(text: string): void {
    const room = HEAD - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-TAIL);
    this.#length += text.length;
  }

  toString(): string {
    const omitted = this.#length - this.#head.length - this.#tail.length;
    const gap = omitted > 0 ? `\n[${omitted} characters left out; redirect to a file to see all]\n` : "";
    const text = stripVTControlCharacters(this.#head + gap + this.#tail);
    // Of a progress bar, only its last state.
    return text
      .replace(/^[^\n]*\r(?=[^\n])/gm, "")
      .toWellFormed()
      .trimEnd();
  }
}
