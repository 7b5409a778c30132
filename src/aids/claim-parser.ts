// Finds the English sentences of an answer that report or announce an effect. An ambiguous sentence yields nothing.
import type { ToolEffect } from "../protocol/aid.ts";
import { fileNamesIn } from "./file-names.ts";
import { stemsOf } from "./words.ts";

const FILE_VERBS =
  "created|written|wrote|saved|updated|changed|modified|edited|added|appended|replaced|fixed|corrected|renamed|moved|copied|deleted|removed";
/** An answer's own text cannot have these effects, whatever the object. */
const EXTERNAL_VERBS = "installed|sent|submitted|booked|refunded";
const VERBS = `${FILE_VERBS}|${EXTERNAL_VERBS}|built|started|ran|run|executed|cancell?ed|committed`;
const ADVERBS = "(?:(?:now|just|also|already|successfully) ){0,2}";
const ACTIVE = new RegExp(
  `(?:\\bI(?:['’]ve| have)? ${ADVERBS}|^(?:[-*] )?(?!run\\b)(?:successfully )?|(?<conjunction>(?:,| and| then) ))(?<verb>${VERBS}|\\w+ed) `,
  "gi",
);
const PASSIVE = new RegExp(
  `^(?:[-*] )?(?<subject>.+?) (?:(?:has|have) ${ADVERBS}been |was |were |(?=\\w+ successfully))${ADVERBS}(?<verb>${VERBS}|\\w+ed)(?: successfully)?(?: (?:with|for you|as requested|in the (?:workspace|current))\\b.*)?[.!]?$`,
  "i",
);
const DENIAL =
  /^(?:(?:no files?|nothing) (?:was|were|ha(?:s|ve) been)|I (?:did|have)(?: not|n['’]t)) (?:chang|modif|creat|delet|remov)\w+(?: any files?| anything)?[.!]?$|^(?:I made no changes|no changes were made)[.!]?$/i;
const ANNOUNCEMENT =
  /^(?:\w+, |now |next |first )?(?:let me|let['’]s|I['’]ll|I will|I(?: am|['’]m) going to|I need to) (?:now |first |then |also )?(?:create|write|save|update|change|modify|edit|add|append|replace|fix|rename|move|copy|delete|remove|install|build|start|run|execute|send|read|open|check|look|search|list|call|use|try)\b(?!.*\b(?:(?:if|once|when|after) you|tomorrow|later)\b)/i;
const NEGATION = /\b(?:not|no|nothing|none|never|unable|cannot|if)\b|n['’]t\b/i;

const FILE = "[\\w./~-]*\\w\\.[a-z]{1,5}(?![\\w/])";
const FILE_LIST = new RegExp(
  `^(?:(?:\\w+ ){0,3}(?:files?|scripts?),? (?:named |called )?|(?:the|your|both) )?(?<names>${FILE}(?:(?:,? and |, )${FILE})*)(?: files?)?(?<rest>.*)`,
  "i",
);
const DESTINATION = new RegExp(`\\b(?<preposition>to|into|as|in) (?:the file )?(?<name>${FILE})(?<rest>.*)`);
/** A product or a host, such as Vue.js or example.com. */
const PRODUCT_NAME = /^[A-Z]\w*\.js$|\.(?:com|org|net|io)$/;
const PHRASE_END =
  /[,;:(]|[.!]?$|(?:^| )(?:and|but|so|with|without|for|to|in|into|from|as|at|on|by|through|over|out|that|which|containing|now|again|earlier|successfully)\b/i;
const WORKSPACE_NOUNS = stemsOf("file folder directory script test command package dependency server repository");

const CODE_BLOCK = /```[\s\S]*?(?:```|$)/g;
const MAX_INTERJECTION_WORDS = 2;
const MAX_SENTENCE_LENGTH = 500;

export interface Claim {
  sentence: string;
  /** In lower case. */
  verb: string;
  /** The files that it says were changed. Empty for a claim of any other effect. */
  files: string[];
  /** A passive claim may relay a tool's result instead of reporting the model's own work. */
  isPassive: boolean;
}

export interface ClaimContext {
  tools: readonly ToolEffect[];
  /** Whether the request asks for a change to a file that it names. */
  isFileRequest: boolean;
}

/** An answer's sentences. What follows a colon or a paragraph break may be content, such as a draft, and not a report. */
interface AnswerOutline {
  /** The sentences before any such content, without interjections such as "Sure!". */
  lead: string[];
  lastSentence: string;
  /** Whether anything follows the lead. */
  hasContent: boolean;
  hasCode: boolean;
}

const isListedVerb = (verbs: string, verb: string) => new RegExp(`^(?:${verbs})$`).test(verb);
const hasEffectVerb = (sentence: string) => new RegExp(`\\b(?:${VERBS})\\b`, "i").test(sentence);
const getLeadingPhrase = (text: string) => text.slice(0, text.search(PHRASE_END));

function splitSentences(text: string): string[] {
  return text
    .split(/(?<=[.!?:])\s|\n/)
    .map((part) => part.trim().slice(0, MAX_SENTENCE_LENGTH))
    .filter(Boolean);
}

function outlineAnswer(answer: string): AnswerOutline {
  const prose = answer.replace(CODE_BLOCK, "\n\n");
  const isInterjection = (sentence: string) =>
    /[.!]$/.test(sentence) && sentence.split(/\s+/).length <= MAX_INTERJECTION_WORDS && !hasEffectVerb(sentence);
  const paragraphs = prose
    .split(/\n\s*\n/)
    .map((paragraph) => splitSentences(paragraph).filter((sentence) => !isInterjection(sentence)))
    .filter((sentences) => sentences.length > 0);
  const [first = []] = paragraphs;
  const lead = first.slice(0, first.findIndex((sentence) => sentence.endsWith(":")) + 1 || undefined);
  const hasCode = prose !== answer;
  return {
    lead,
    lastSentence: splitSentences(prose).at(-1) ?? "",
    hasContent: hasCode || paragraphs.flat().length > lead.length,
    hasCode,
  };
}

/** Whether `phrase` names something in a workspace, or the object in a tool's name, such as `order` in `cancel_order`. */
function namesToolObject(phrase: string, tools: readonly ToolEffect[]): boolean {
  const objects = tools.map(({ name }) => name.replace(/^[a-z]+(?:[_-]|(?=[A-Z]))/, ""));
  return !stemsOf(phrase).isDisjointFrom(stemsOf(objects.join(" ")).union(WORKSPACE_NOUNS));
}

/** Whether `verb` is the past tense of a word in the tool's name. */
function isToolVerb(verb: string, { name }: ToolEffect): boolean {
  return [...stemsOf(name)].some((stem) => stem.length > 2 && verb.startsWith(stem));
}

/** Whether only a tool could apply `verb` to `object`. In "the order of the words", the object is not an order. */
function requiresTool(verb: string, object: string, tools: readonly ToolEffect[]): boolean {
  if (/ of /.test(object) || tools.some((tool) => tool.effect === "read" && isToolVerb(verb, tool))) return false;
  const isPronoun = /^(?:it|them)$/i.test(object);
  if (isListedVerb(VERBS, verb)) return isPronoun || namesToolObject(object, tools);
  const isDescribed = ({ name, description }: ToolEffect) =>
    !stemsOf(object).isDisjointFrom(stemsOf(`${name} ${description}`));
  return tools.some((tool) => isToolVerb(verb, tool) && (isPronoun || isDescribed(tool)));
}

/** The file names with which `phrase` begins, unless they only qualify a noun, as in "the Node.js example". */
function parseFileList(phrase: string): { names: string[]; rest: string } | undefined {
  const { names, rest = "" } = FILE_LIST.exec(phrase)?.groups ?? {};
  return names && !getLeadingPhrase(rest) ? { names: names.split(/,? and |, /), rest } : undefined;
}

/** The changed files that "I `verb` `predicate`" claims, or undefined if it is no claim. */
function parsePredicate(verb: string, predicate: string, isReportOnly: boolean, context: ClaimContext) {
  const list = isListedVerb(VERBS, verb) ? parseFileList(predicate) : undefined;
  const isFileVerb = isListedVerb(FILE_VERBS, verb);
  if (list) {
    // "I added a.txt to the archive" and "I copied a.txt" do not say that a.txt changed.
    const isOperand = /^(?:copied|(?:added|appended|changed) to|(?:removed|deleted) from)\b|^replaced with\b.* in /;
    return isFileVerb && !isOperand.test(verb + list.rest) ? list.names : [];
  }
  if (NEGATION.test(predicate.replace(/\bwith no \w+/, ""))) return undefined;
  const object = getLeadingPhrase(predicate);
  const { preposition, name, rest = "" } = DESTINATION.exec(predicate)?.groups ?? {};
  if (isFileVerb && name && !PRODUCT_NAME.test(name)) {
    const isStored = preposition !== "in" && /^(?:saved|wrote|written|appended)$/.test(verb) && !getLeadingPhrase(rest);
    if (isStored || (isReportOnly && /^[.!]?$/.test(rest))) return [name];
  }
  if (isFileVerb && /^(?:the|a|your)(?: \w+)? (?:files?|folders?|directory)[.!]$/.test(predicate)) return [];
  if (!isReportOnly || !object) return undefined;
  // An answer that is only a report cannot itself be what was created.
  if (verb === "created" && /^(?:an?|the|your) (?!.*\b(?:above|below)\b)/.test(predicate)) return [];
  if (isFileVerb && /\b(?:to|in|into|from) the file[.!]?$/.test(predicate)) return [];
  const isBareReport = context.isFileRequest && isFileVerb && /^the(?: \w+){1,2}[.!]?$/.test(predicate);
  return isBareReport || isListedVerb(EXTERNAL_VERBS, verb) || requiresTool(verb, object, context.tools)
    ? []
    : undefined;
}

function parseSentence(sentence: string, isReportOnly: boolean, context: ClaimContext): Claim[] {
  if (sentence.endsWith("?")) return [];
  const text = sentence.replace(/`|\*\*/g, "").replace(new RegExp(`["'“](${FILE})["'”]`, "g"), "$1");
  const claims: Claim[] = [];
  for (const { 0: match, index, groups = {} } of text.matchAll(ACTIVE)) {
    const [prefix, predicate] = [text.slice(0, index), text.slice(index + match.length)];
    const verb = groups.verb?.toLowerCase() ?? "";
    const hasSubject = groups.conjunction
      ? claims.length > 0
      : /^I\b/.test(match) || /^(?:the |an? |it\b|\S+\.\w)/.test(predicate);
    if (!hasSubject || NEGATION.test(prefix) || /["“]/.test(prefix)) continue;
    const files = parsePredicate(verb, predicate, isReportOnly, context);
    if (files) claims.push({ sentence, verb, files, isPassive: false });
  }
  const { subject, verb: passiveVerb } = PASSIVE.exec(text)?.groups ?? {};
  if (claims.length || !subject || !passiveVerb || NEGATION.test(subject)) return claims;
  const verb = passiveVerb.toLowerCase();
  const list = parseFileList(subject);
  const files = list?.rest === "" ? list.names.filter((name) => name !== subject || !PRODUCT_NAME.test(name)) : [];
  if (files.length && isListedVerb(FILE_VERBS, verb) && verb !== "copied")
    return [{ sentence, verb, files, isPassive: true }];
  const isClaim = isReportOnly && !/^it$/i.test(subject) && requiresTool(verb, subject, context.tools);
  return isClaim ? [{ sentence, verb, files: [], isPassive: true }] : [];
}

/**
 * A claim about a file counts anywhere in the lead, and one with a tool's verb as the first sentence. Any other counts
 * only in an answer that is nothing but a report, since "I've written a script" may refer to the rest of the answer.
 */
export function parseClaims(answer: string, context: ClaimContext): Claim[] {
  const { lead, hasContent } = outlineAnswer(answer);
  const isReportOnly =
    !hasContent &&
    lead.every(
      (sentence) =>
        !/[:"“]/.test(sentence) &&
        (NEGATION.test(sentence) || sentence.endsWith("?") || parseSentence(sentence, true, context).length > 0),
    );
  const claims = lead.flatMap((sentence) => parseSentence(sentence, isReportOnly, context));
  const [firstSentence] = lead;
  if (isReportOnly || hasContent || !firstSentence) return claims;
  const isToolAction = ({ verb }: Claim) => context.tools.some((tool) => isToolVerb(verb, tool));
  return [...parseSentence(firstSentence, true, context).filter(isToolAction), ...claims];
}

/** The kind of file change that `answer` says did not happen. `changed` stands for every kind. */
export function parseDenial(answer: string): "created" | "changed" | "deleted" | undefined {
  const match = outlineAnswer(answer)
    .lead.map((sentence) => DENIAL.exec(sentence))
    .find(Boolean);
  if (!match) return undefined;
  if (/creat/i.test(match[0])) return "created";
  return /delet|remov/i.test(match[0]) ? "deleted" : "changed";
}

/** A last sentence such as "I'll call you" may belong to a draft, and "I'll write one:" may introduce the code itself. */
export function announcesStep(answer: string, { tools, isFileRequest }: ClaimContext): boolean {
  const { lead, lastSentence, hasContent, hasCode } = outlineAnswer(answer);
  const match = ANNOUNCEMENT.exec(lastSentence);
  if (!match) return false;
  const predicate = lastSentence.slice(match[0].length);
  if (answer.endsWith(":") || fileNamesIn(predicate).some((name) => !PRODUCT_NAME.test(name))) return true;
  if (hasCode) return !answer.endsWith("```") || /\b(?:run|execute)\b/.test(lastSentence);
  if (namesToolObject(predicate, tools)) return true;
  if (hasContent) return false;
  const isImmediate = /^(?: it| that| them| again)?(?: for you)?[.!…]*$| now[.!]*$/.test(predicate);
  return (
    isImmediate || (isFileRequest && predicate.startsWith(" the ")) || (lead.length === 1 && /let me/i.test(match[0]))
  );
}
