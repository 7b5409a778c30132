/** The longer the match, in characters, the more is guessed. On a CPU, a wrong guess costs nearly what a right one saves. */
const COPIES = [
  { matched: 64, tokens: 7 },
  { matched: 24, tokens: 3 },
  { matched: 12, tokens: 1 },
];
const MOST_TOKENS = { ofPhrase: 15, ofWord: 7 };
/** Characters, of a guess and of the text's end that it is made from. */
const REACH = 100;
/** Older text is seldom copied, and searching it would slow every pass. */
const MOST_SOURCE = 32_000;

function sharedStart([first = "", ...others]: string[]): string {
  let length = 0;
  while (length < first.length && others.every((other) => other[length] === first[length])) length++;
  return first.slice(0, length);
}

/** How much of a phrase, short of all of it, a text ends with. */
function overlap(text: string, phrase: string): number {
  const last = text.slice(-1);
  let length = Math.min(phrase.length - 1, REACH);
  while (length > 0 && !(phrase[length - 1] === last && text.endsWith(phrase.slice(0, length)))) length--;
  return length;
}

/** Guesses how a reply goes on: from the phrases that it is likely to hold, or from what followed the same words before. */
export class Drafter {
  readonly #phrases: readonly string[];
  #nextPhrase = 0;
  #text: string;

  constructor(prompt: string, likely: readonly string[] = []) {
    const recent = prompt.slice(-MOST_SOURCE);
    this.#phrases = likely;
    // A file that was read is written back inside a JSON string.
    this.#text = `${JSON.stringify(recent)}\0${recent}`;
  }

  add(piece: string): void {
    this.#text += piece;
    const hasEnded = (phrase: string) => this.#text.slice(1 - phrase.length - piece.length).includes(phrase);
    const ended = this.#phrases.flatMap((phrase, at) => (hasEnded(phrase) ? at : []));
    const place = ended.find((at) => at >= this.#nextPhrase) ?? ended[0];
    if (place !== undefined) this.#nextPhrase = place + 1;
  }

  guess<Token>(tokenize: (text: string) => Token[]): Token[] {
    const phrase = this.#restOfPhrase();
    if (phrase) return tokenize(phrase).slice(0, MOST_TOKENS.ofPhrase);
    const text = this.#text;
    for (const { matched, tokens } of COPIES) {
      const at = text.lastIndexOf(text.slice(-matched), text.length - matched - 1);
      if (at < 0) continue;
      const [following = ""] = text.slice(at + matched, at + matched + REACH).split("\0", 1);
      return tokenize(following).slice(0, tokens);
    }
    return tokenize(this.#restOfWord()).slice(0, MOST_TOKENS.ofWord);
  }

  /** Of the phrases that have been begun furthest: the one that is due, or else as much as they all share. */
  #restOfPhrase(): string {
    const overlaps = this.#phrases.map((phrase) => overlap(this.#text, phrase));
    const longest = overlaps.reduce((most, length) => Math.max(most, length), 0);
    const isDue = overlaps[this.#nextPhrase] === longest;
    const begun = this.#phrases.filter((_, at) => (isDue ? at === this.#nextPhrase : overlaps[at] === longest));
    return longest ? sharedStart(begun).slice(longest) : "";
  }

  /** As far as all the earlier words that began in the same way agree. */
  #restOfWord(): string {
    const begun = /[\w@./-]+$/.exec(this.#text.slice(-REACH))?.[0];
    if (!begun) return "";
    const word = new RegExp(String.raw`\b${RegExp.escape(begun)}((?:[@./-]?\w){0,${REACH}})`, "g");
    return sharedStart(Array.from(this.#text.slice(0, -begun.length).matchAll(word), ([, rest = ""]) => rest));
  }
}
