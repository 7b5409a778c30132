import { printable } from "../../protocol/printable.ts";

/** Text for HTML or XML, in an element or an attribute. XML has no way to write a control character. */
export function escaped(text: string): string {
  return printable(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
