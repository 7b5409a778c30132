import { withUnixLineEnds } from "../../sandbox/files/text.ts";

/** CRLF, or a character with the accents or Korean jamo that NFC may compose with it. */
const NORMALIZATION_UNIT = /\r\n|[^\r]?[\p{M}\u1161-\u11ff]+|\P{ASCII}/gu;

/** One spelling for the texts that read the same: LF line ends and Unicode NFC. */
export function normalizeText(text: string): string {
  return withUnixLineEnds(text).normalize();
}

export function replaceNoBreakSpaces(text: string): string {
  return text.replace(/[\u00a0\u2007\u202f]/g, " ");
}

/** Maps ascending offsets in `normalizeText(text)` to offsets in `text`. One inside a changed unit gives undefined. */
export function mapNormalizedOffsets(text: string, offsets: number[]): (number | undefined)[] {
  const units = text.matchAll(text === text.normalize() ? /\r\n/g : NORMALIZATION_UNIT);
  let unit = units.next().value;
  let lengthDifference = 0;
  return offsets.map((offset) => {
    for (; unit && unit.index - lengthDifference < offset; unit = units.next().value) {
      const normalized = normalizeText(unit[0]);
      if (normalized !== unit[0] && offset < unit.index - lengthDifference + normalized.length) return undefined;
      lengthDifference += unit[0].length - normalized.length;
    }
    return offset + lengthDifference;
  });
}
