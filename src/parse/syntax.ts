import { CallwrightError } from "../protocol/errors.ts";
import { anyOf, type Elements, type Format, pattern, type Tags } from "./format.ts";
import { FORMATS } from "./formats.ts";
import { FRAMING, LONE_REASONING_END, REASONING_OPEN, RESULT_CLOSE, RESULT_OPEN } from "./markers.ts";
import { partial } from "./partial.ts";

/** The patterns of `Tags`, all sticky but `landmark`. */
export interface TagSyntax extends Pick<Tags, "framed" | "cdata"> {
  parameter: RegExp;
  damagedParameter: RegExp;
  fragment: RegExp;
  valueEnd: RegExp;
  callEnd: RegExp;
  /** Finds whatever could end a value. */
  landmark(): RegExp;
}

/** A format with sticky patterns. */
export interface Entry extends Pick<Format, "name" | "distinctHead" | "commonOpen"> {
  open?: RegExp;
  head?: RegExp;
  values: "json" | "python" | "gemma" | TagSyntax | Elements;
}

/** A table of formats, compiled. Patterns are sticky unless their name starts with `next`. */
export interface Syntax {
  entries: Entry[];
  open: RegExp;
  /** Whatever marks a call, wherever it stands. */
  marked: RegExp;
  /** Whatever might begin a call at the start of a line. */
  unmarked(): RegExp;
  /** The same without heads that begin with a bare name, for which any word would have to wait. */
  unnamed(): RegExp;
  /** The end of a call, or of a run of calls. */
  close: RegExp;
  /** The closers that ordinary text does not use. */
  distinctClose: RegExp;
  valueEnd: RegExp;
  nextCallMarker: RegExp;
  /** Finds the next place where prose may stop being prose. */
  nextMarker: RegExp;
}

export const FENCE = /```(?:json[c5l]?|xml)?(?=\s|[[{<])/y;
/** How JSON without a marker must begin in order to be read, so that other JSON streams out at once. */
export const CALL_LIKE_JSON =
  /\{\s*(?:\{\s*)?["']?(?:name|type|id|action|arguments|parameters|(?:tool|function)(?:_name|_calls?|_call_id)?)["']?\s*:/y;

/** A call that follows a sentence with no space, as it does when a runtime has removed the marker between them. */
export const GLUED_CALL = /(?:\[\s*)?\{\s*"(?:name|tool_name|tool_call_id)":|call:[\w.-]{1,128}\{/y;

/** Models make up closers on the pattern of the real ones. */
const MADE_UP_CLOSE = /<\/\w{0,20}(?:tool|function|call|invo)\w{0,20}>/;

/** No format spells this out, so a head that could begin with it takes any name there. */
const ANY_WORD = "qzx";
const BEGINS_WITH_TAG = /^[(?:]*</;

/** Tags are ruled out unseen, because compiling a pattern for each would slow every start. */
const beginsWithName = (head: RegExp) =>
  !BEGINS_WITH_TAG.test(head.source) && partial(anyOf([head], "y")).test(ANY_WORD);

/** For patterns that few replies need, since making them all would slow every start. */
function lazily(make: () => RegExp): () => RegExp {
  let made: RegExp | undefined;
  return () => (made ??= make());
}

const sticky = (marker: Format["open"]) => (marker === undefined ? undefined : anyOf([marker], "y"));
const tagsOf = ({ values }: Format) => (typeof values === "object" && "parameter" in values ? values : undefined);

function compile(formats: readonly Format[]): Syntax {
  const distinct = formats.filter((format) => !format.commonOpen);
  const marked = anyOf(
    distinct.flatMap(({ open, head, distinctHead }) => [open, distinctHead ? head : undefined]),
    "y",
  );
  const close = anyOf([...formats.flatMap((format) => [format.close, tagsOf(format)?.callEnd]), MADE_UP_CLOSE], "y");
  const valueEnd = anyOf(
    formats.map((format) => tagsOf(format)?.valueEnd),
    "y",
  );

  const heads = formats.flatMap(({ head }) => head ?? []);
  const lineStart = (chosen: RegExp[]) =>
    anyOf([pattern`(?:\[\s*)?${anyOf([CALL_LIKE_JSON, ...formats.map(({ open }) => open), ...chosen])}`], "y");

  const entries = formats.map((format): Entry => {
    const tags = tagsOf(format);
    const values = tags && {
      ...tags,
      parameter: anyOf([tags.parameter], "y"),
      damagedParameter: anyOf([tags.damagedParameter], "y"),
      fragment: anyOf([tags.fragment], "y"),
      valueEnd: anyOf([tags.valueEnd], "y"),
      callEnd: anyOf([tags.callEnd], "y"),
      landmark: lazily(() => anyOf([tags.parameter, tags.fragment, tags.valueEnd, close, marked], "g")),
    };
    const plain = (format.values ?? "json") as Entry["values"];
    return { ...format, open: sticky(format.open), head: sticky(format.head), values: values ?? plain };
  });

  return {
    entries,
    open: anyOf(
      formats.map((format) => format.open),
      "y",
    ),
    marked,
    unmarked: lazily(() => lineStart(heads)),
    unnamed: lazily(() => lineStart(heads.filter((head) => !beginsWithName(head)))),
    close,
    distinctClose: anyOf(
      distinct.filter((format) => format.open).map((format) => format.close),
      "y",
    ),
    valueEnd,
    nextCallMarker: anyOf([close, marked], "g"),
    nextMarker: anyOf(
      [
        "\n",
        REASONING_OPEN,
        LONE_REASONING_END,
        FRAMING,
        RESULT_OPEN,
        RESULT_CLOSE,
        FENCE,
        GLUED_CALL,
        marked,
        close,
        valueEnd,
      ],
      "g",
    ),
  };
}

const compiled = new WeakMap<readonly Format[], Syntax>();

/** The built-in formats, after the caller's own. */
export function syntaxFor(own: readonly Format[] = FORMATS): Syntax {
  return compiled.getOrInsertComputed(own, () => {
    if (own === FORMATS) return compile(FORMATS);
    for (const { name, open, head } of own)
      if (!(open ?? head) || anyOf([open, head]).test(""))
        throw new CallwrightError("USAGE", `The format "${name}" needs an "open" or a "head" that is never empty.`);
    return compile([...own, ...FORMATS]);
  });
}
