/** File content repeats itself far more than prose does, so a call gets more room. A small model gets stuck often, and slowly. */
export const REPETITION_SPAN = { prose: 1200, call: 12_000, small: 320 };

const NEEDLE_LENGTH = 16;
const FEWEST_REPEATS = 4;

/** Watches streamed text, and tells when its last `span` characters are one passage over and over. */
export function watchRepetition(span: number): (chunk: string) => boolean {
  let tail = "";
  let unchecked = 0;
  return (chunk) => {
    tail += chunk;
    unchecked += chunk.length;
    if (tail.length < span || unchecked < span / 8) return false;
    tail = tail.slice(-span);
    unchecked = 0;
    const needle = tail.slice(0, NEEDLE_LENGTH);
    let period = tail.indexOf(needle, 1);
    while (period > 0 && period <= span / FEWEST_REPEATS) {
      if (tail.startsWith(tail.slice(period))) return true;
      period = tail.indexOf(needle, period + 1);
    }
    return false;
  };
}
