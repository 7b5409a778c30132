const FENCE = /^ {0,3}(?:```|~~~)/gm;

/** Splits Markdown at the blank lines that are outside code and are followed by an unindented line. */
export function markdownBlocks(text: string): string[] {
  const blocks: string[] = [];
  let inCode = false;
  for (const part of text.split(/(?<=\n\n)(?=\S)/)) {
    blocks.push(inCode ? blocks.pop() + part : part);
    if ((part.match(FENCE)?.length ?? 0) % 2) inCode = !inCode;
  }
  return blocks;
}
