import { fileNamesIn, isNamedIn } from "./file-names.ts";

const NOT = "(?:not|never|without|don['’]t)";
const FREEZING = String.raw`leave|${NOT} (?:touch|chang|modify|edit|alter|overwrit)\w*`;
const EXCEPTING = "except|apart from|other than";
const KEEPING = String.raw`keep|${EXCEPTING}|${NOT} (?:delet|remov|mov)\w*|not(?= \S+\.\w)`;
/** It runs to the end of its sentence, or to a comma that no file's name follows. */
const SPARES = new RegExp(
  String.raw`\b(?:${FREEZING}|${KEEPING})\b(?:[^.,;]|\.(?=\w)|,(?= (?:and )?[\w/-]+\.\w))*`,
  "gi",
);
const FREEZES = new RegExp(`^(?:${FREEZING})`, "i");
const EXCEPTS = new RegExp(String.raw`\b(?:${EXCEPTING})\b`, "i");
/** "Keep the rest of a.txt" spares a part, and the file is the one to change. */
const OF_A_PART = /\b(?:in|of|(?<!apart )from)\b/i;

/** The parts of a request that say what to leave alone. */
export function sparingIn(text: string): string[] {
  return text.match(SPARES) ?? [];
}

export const makesException = (text: string) => EXCEPTS.test(text);

function filesIn(clauses: string[], listed: readonly string[]): string[] {
  return clauses.flatMap((clause) => {
    const [first = ""] = fileNamesIn(clause);
    return OF_A_PART.test(clause.slice(0, clause.indexOf(first))) ? [] : listed.filter(isNamedIn(clause));
  });
}

/** The listed files that must stay where they are. */
export function sparedFiles(text: string, listed: readonly string[]): string[] {
  return filesIn(sparingIn(text), listed);
}

/** Of those, the ones that must not change either. */
export function frozenFiles(text: string, listed: readonly string[]): string[] {
  return filesIn(
    sparingIn(text).filter((clause) => FREEZES.test(clause)),
    listed,
  );
}
