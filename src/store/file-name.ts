/** A name for any id that cannot leave its folder, nor clash where letter case is ignored. */
export function fileName(id: string): string {
  return `_${Buffer.from(id).toString("hex")}`;
}

export function idOf(name: string): string {
  return Buffer.from(name.slice(1), "hex").toString();
}
