import type { Span } from "../../src/protocol/reading.ts";

export interface Mark {
  span?: Span;
  label: string;
  tone: string;
}

interface Piece {
  key: string;
  text: string;
  mark?: Mark;
}

/** The text, cut where marks begin and end. Of two that overlap, the earlier wins; an empty one marks a gap. */
export function markedPieces(text: string, marks: Mark[]): Piece[] {
  const placed = marks.flatMap((mark) => (mark.span ? [{ mark, start: mark.span[0], end: mark.span[1] }] : []));
  const pieces: Piece[] = [];
  let done = 0;
  const take = (end: number, mark?: Mark) => {
    pieces.push({ key: String(pieces.length), text: text.slice(done, end), mark });
    done = end;
  };
  for (const { mark, start, end } of placed.sort((a, b) => a.start - b.start)) {
    if (start < done && end <= done) continue;
    if (start > done) take(start);
    take(end, mark);
  }
  take(text.length);
  return pieces;
}
