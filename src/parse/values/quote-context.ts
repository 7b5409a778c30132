// Among raw line breaks, `\"a\"` has two readings: the model escaped quotes but not line breaks, or it escaped nothing
// and the backslashes are content. The second is ruled out only where no common language would put a backslash.

/** Text before a quote that starts a string literal, a key, a CSV field, a shell operand or a quotation in a sentence. */
const OPENS_LITERAL = [
  /^\s*$|[([{,]\s*$|(?::|\s[=!<>+:?|&]{1,3})\s+$/,
  /\b(?:import|from|return|case|include|require|use|print|puts)\s+$/,
  /(?:\[|\b(?:test|cd|exec|source))\s(?:! )?(?:-\w )?$/,
  /(?:^\s*(?:export )?|[(,]\s*|<[\w:-]+\s[^<>]*)[\w:-]+=$/,
  /^\s*(?:(?:[#*>-]+|\/\/|\d+\.) )?\p{Lu}[\p{L}']*[,:]? (?:[\p{L}\d][\p{L}\d'’-]*[.,:;!?]? )*$/u,
];

/** Text before a quote that may be inside a shell command, a regular expression or another kind of string. */
const ALLOWS_BACKSLASH = [
  /(?:^|[;|&(]|\b(?:then|do|else))\s*[@$]?(?:echo|printf|eval|sed|awk|[ef]?grep|tr|curl|ssh|jq)\s/i,
  /\s--?[a-z][\w-]*[ =]\S+$/i,
  /(?:^|[\s=(,~!])(?:[ms]|qr)?\/(?![/*\s])/,
  /^[^']*(?:'[^']*'[^']*)*(?<!\p{L})'[^']*$|^[^`]*(?:`[^`]*`[^`]*)*`[^`]*$/u,
];

const MAX_PREFIX_LENGTH = 300;

/** Returns true if some `\"` in `text` stands where a backslash cannot be content, so that the model escapes quotes. */
export function hasUnambiguousEscapedQuote(text: string): boolean {
  return text.split("\n").some((line) => {
    const index = line.indexOf('\\"');
    if (index < 0) return false;
    const prefix = line.slice(Math.max(0, index - MAX_PREFIX_LENGTH), index);
    const matchesPrefix = (pattern: RegExp) => pattern.test(prefix);
    return OPENS_LITERAL.some(matchesPrefix) && !ALLOWS_BACKSLASH.some(matchesPrefix);
  });
}
