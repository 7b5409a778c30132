/** Literal text, or a pattern without flags, lookbehind, named groups or back references. */
export type Marker = string | RegExp;

/** Arguments written as raw text between tags. */
export interface Tags {
  /** Opens a value. Group 1 is the key. Group 2, if it takes part, says `true` or `string` for a string, else JSON. */
  parameter: RegExp;
  /** A damaged spelling of `parameter`, accepted only between values. */
  damagedParameter?: RegExp;
  /** Parts of `parameter`. One of them in a value shows that the value may have run into the next. */
  fragment?: RegExp;
  valueEnd: Marker;
  callEnd: Marker;
  /** One line break at each end of a value is layout. */
  framed?: boolean;
  /** A value may be wrapped in `<![CDATA[` and `]]>`. */
  cdata?: boolean;
}

/** Arguments written as elements named after their keys. With a prefix before every tag, they can nest. */
export interface Elements {
  prefix: string;
}

/** One way of writing calls. It needs `open`, `head` or both. */
export interface Format {
  name: string;
  /** Comes before one call or several. */
  open?: Marker;
  /** Consumed when present, and never required. */
  close?: Marker;
  /** Begins one call, and group 1 is the tool's name. Without it, a call is a JSON object that holds its own name. */
  head?: RegExp;
  /** How the arguments after `head` are written; `json` by default. */
  values?: "json" | "python" | "gemma" | Tags | Elements;
  /** The head is unlike any prose, so it marks a call even without `open`. */
  distinctHead?: boolean;
  /** `open` also occurs in ordinary text, so it counts for no more than a bare call does. */
  commonOpen?: boolean;
}

/** `RegExp.escape` would spell each `<` in four characters, and V8 does not optimise a pattern of over 20 kB. */
function sourceOf(marker: Marker): string {
  return typeof marker === "string" ? marker.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : marker.source;
}

/** Matches any of the markers; nothing, when there are none. */
export function anyOf(markers: readonly (Marker | undefined)[], flags = ""): RegExp {
  const sources = new Set(markers.filter((marker) => marker !== undefined).map(sourceOf));
  return new RegExp([...sources].join("|") || "[]", flags);
}

/** A template tag that builds a pattern from raw text and other patterns. */
export function pattern(parts: TemplateStringsArray, ...markers: Marker[]): RegExp {
  return new RegExp(String.raw(parts, ...markers.map((marker) => `(?:${sourceOf(marker)})`)));
}
