import { isObject, type Json } from "../../protocol/json.ts";

/** A value that a case expects. */
export type Pattern = RegExp | null | boolean | number | string | Pattern[] | { [key: string]: Pattern };

/** The same for texts that differ only in letter case, or in how an accent is encoded. */
export const folded = (text: string) => text.normalize().toLowerCase();

/** Text is compared without case or outer white space, and an object may have more keys than its pattern. */
export function fits(value: Json | undefined, pattern: Pattern): boolean {
  if (pattern instanceof RegExp)
    return value !== undefined && pattern.test(typeof value === "string" ? value : JSON.stringify(value));
  if (Array.isArray(pattern))
    return (
      Array.isArray(value) && value.length === pattern.length && pattern.every((item, at) => fits(value[at], item))
    );
  if (pattern === null) return (value ?? null) === null;
  if (typeof pattern !== "object")
    return value !== undefined && typeof value !== "object" && spelling(value) === spelling(pattern);
  return isObject(value) && Object.entries(pattern).every(([key, item]) => fits(value[key], item));
}

/** Types are the schema's to check: in YAML, a postcode without quotes is a number. */
const spelling = (value: string | number | boolean) => folded(String(value).trim());

/** JSON in which a regular expression is written as in a case file. */
export function patternText(pattern: unknown): string {
  return JSON.stringify(pattern, (_, item: unknown) => (item instanceof RegExp ? String(item) : item));
}

/** Gives as many wants as possible an offer of their own. Taking the first that fits can starve a stricter want. */
export function pairUp<Want, Offer>(
  wants: readonly Want[],
  offers: readonly Offer[],
  suits: (want: Want, offer: Offer) => boolean,
): { unmet: Want[]; unused: Offer[] } {
  const holders = new Map<Offer, Want>();
  const place = (want: Want, tried: Set<Offer>): boolean =>
    offers.some((offer) => {
      if (tried.has(offer) || !suits(want, offer)) return false;
      tried.add(offer);
      const holder = holders.get(offer);
      if (holder !== undefined && !place(holder, tried)) return false;
      holders.set(offer, want);
      return true;
    });
  const unmet = wants.filter((want) => !place(want, new Set()));
  return { unmet, unused: offers.filter((offer) => !holders.has(offer)) };
}
