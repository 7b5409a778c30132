import { type Group, REST_OF_LINE } from "./group.ts";
import type { Markdown } from "./markdown.ts";
import { LONE_REASONING_END, REASONING_OPEN, RESULT_OPEN } from "./markers.ts";
import { isBroken } from "./settle.ts";
import type { Source } from "./source.ts";

/** Whether calls are being made, or only shown. */
export type Intent = "made" | "shown" | "unclear";

/** The prose around a group. */
interface Setting {
  before: Markdown;
  /** The paragraph before; empty at the start of the reply or after another call. */
  lead: string;
  /** The start of what follows; empty at the end of the reply. */
  sequel: string;
  /** The sequel starts on the group's last line. */
  runsOn: boolean;
  /** An earlier group was only shown. */
  afterShown: boolean;
}

const phrases = (...choices: string[]) => new RegExp(`\\b(?:${choices.join("|")})\\b`, "i");

// Position decides first. These phrases are English, so prose in another language is judged by position alone.
const ILLUSTRATES = phrases(
  "for (?:example|instance)|e\\.g|(?:an?|one|this|another|usage) (?:\\w+ )?(?:example|sample)|^(?:example|sample|usage)",
  "like(?: this| so| the following|(?=:))|would (?:be|look|write|send|call|run)|is written|syntax(?! error)|notation",
  "(?:log|file|page|message|email|entry|line|readme) (?:says|reads|shows|contains|tells|asks)|it (?:says|reads)",
);
const DISOWNS = phrases(
  "(?:that|this|here)(?: is|'s) (?:how|what a|(?:just |only )?an example)|ignoring|ignore (?:it|that|this)",
  "show(?:ing)? you (?:how|what|an example)|illustrate",
  "(?:not|never|\\w+n't) (?:\\w+ )?(?:run|call|called|execute|executed|send|sent|act|acted)",
);
const DEFERS = phrases(
  "examples?|samples?|you (?:can|could|would|should|might|asked|need|wanted|requested)",
  "(?:if|once|when) you|please (?:confirm|approve)|shall I|should I|want me to",
);
/** Weaker signs, which an announcement outweighs. */
const DESCRIBES = phrases(
  "such as|template|format|payload|request body|snippet|documentation|fixture|field|paste|for your|could|would|might",
  "returned|answered|replied|responded|said|wrote|came back|contains?|was (?:sent|made|called)",
  "(?:earlier|previous|last) (?:call|request)|(?:output|result|response|log|entry)(?: was| is)?(?=:)",
);
const ANNOUNCES = phrases("I['’]ll|I will|I(?:['’]m| am) going to|I need|let me|let's");
const PROCEEDS = phrases("^\\w+ing|now|first|next|then|moment");

/** The text before is data or code that is still open. */
const DATA_GOES_ON = /(?:[[{(,=]|["']:)$/;
const QUOTING_TAG = /<(?:pre|code|blockquote|example|sample)\b[^<>]*>$/;
const SEQUEL = /[\s\S]{0,200}/y;
const SHORT_LEAD = 30;

/** A model stops after a call that it means, so prose on both sides of one must show that it is at work. */
function ofMarked({ before, lead, sequel, runsOn, afterShown }: Setting): Intent {
  if (before.isMidSentence && (runsOn || afterShown)) return "shown";
  if (DISOWNS.test(sequel)) return ANNOUNCES.test(lead) ? "unclear" : "shown";
  const sentence = lead.split(/[.!?]\s+(?=[A-Z])/).at(-1) ?? "";
  if (ANNOUNCES.test(sentence) && !DISOWNS.test(sentence)) return "made";
  const introduces = lead.endsWith(":") || before.isMidSentence;
  if (introduces && (ILLUSTRATES.test(sentence) || DISOWNS.test(sentence))) return sequel ? "shown" : "unclear";
  if (!sequel || (!introduces && (lead.length < SHORT_LEAD || ANNOUNCES.test(lead)))) return "made";
  if ([ILLUSTRATES, DEFERS, DESCRIBES].some((sign) => sign.test(lead))) return introduces ? "shown" : "unclear";
  if (PROCEEDS.test(lead) || ANNOUNCES.test(sequel)) return "made";
  return before.isMidSentence ? "shown" : "unclear";
}

/** Without a marker, a call must begin or end the reply, and the prose beside it must not be about it. */
function ofUnmarked({ lead, sequel, runsOn, afterShown }: Setting, isSetOff: boolean): Intent {
  if (runsOn || afterShown || DATA_GOES_ON.test(lead)) return "shown";
  const prose = lead || sequel;
  const isAnnounced = ANNOUNCES.test(prose);
  if ([ILLUSTRATES, DISOWNS, DEFERS].some((sign) => sign.test(prose)))
    return isAnnounced && !sequel ? "unclear" : "shown";
  if (lead && sequel) return isAnnounced ? "unclear" : "shown";
  return isAnnounced || !(isSetOff || DESCRIBES.test(prose)) ? "made" : "shown";
}

/** Judges a group by where it stands in the reply. */
export function intentOf(group: Group, before: Markdown, source: Source, afterShown: boolean): Intent {
  const { evidence, fenced, attempts, end } = group;
  const next = source.skipSpace(end);
  const isLast =
    source.endsAt(next) ||
    [RESULT_OPEN, REASONING_OPEN, LONE_REASONING_END].some((marker) => source.match(marker, next));
  if (evidence === "slight") {
    const isPlain = !fenced && attempts.every(({ repairs }) => !repairs.length);
    return before.isEmpty && isLast && isPlain ? "made" : "shown";
  }
  if (before.isEmpty && (isLast || attempts.some(isBroken))) return "made";

  const lead =
    before.tail
      .trimEnd()
      .split(/\n\s*\n/)
      .at(-1) ?? "";
  if (QUOTING_TAG.test(lead)) return "shown";
  const sequel = isLast ? "" : (source.match(SEQUEL, next)?.[0] ?? "");
  const setting = {
    before,
    lead,
    sequel,
    runsOn: !isLast && source.match(REST_OF_LINE, end) !== undefined,
    afterShown,
  };
  // Someone who fences a marker or indents a call is quoting it.
  const isSetOff = (fenced && evidence === "marked") || (before.isIndented && !before.isEmpty);
  return evidence === "marked" && !isSetOff ? ofMarked(setting) : ofUnmarked(setting, isSetOff);
}
