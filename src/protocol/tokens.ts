/** An estimate, for where no tokenizer is at hand. */
export const CHARACTERS_PER_TOKEN = 4;
