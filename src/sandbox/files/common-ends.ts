interface Sliceable<Part> {
  length: number;
  slice(from: number, to: number): Part;
}

/** How many characters or items two values share at their start, and of the rest, at their end. */
export function commonEnds<Part>(
  a: Sliceable<Part>,
  b: Sliceable<Part>,
  isSame: (a: Part, b: Part) => boolean = Object.is,
): { head: number; tail: number } {
  const shorter = Math.min(a.length, b.length);
  const fromEnd = (value: Sliceable<Part>, from: number, to: number) =>
    value.slice(value.length - to, value.length - from);
  const head = commonLength(shorter, (from, to) => isSame(a.slice(from, to), b.slice(from, to)));
  const tail = commonLength(shorter - head, (from, to) => isSame(fromEnd(a, from, to), fromEnd(b, from, to)));
  return { head, tail };
}

/** Found by halving, since whole stretches of text are compared far sooner than their characters one by one. */
function commonLength(most: number, isCommon: (from: number, to: number) => boolean): number {
  let least = 0;
  while (least < most) {
    const middle = Math.ceil((least + most) / 2);
    if (isCommon(least, middle)) least = middle;
    else most = middle - 1;
  }
  return least;
}
