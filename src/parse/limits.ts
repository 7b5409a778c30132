/** In UTF-16 code units. */
export const MAX_REPLY_LENGTH = 32_000_000;
export const MAX_NESTING = 64;
export const MAX_CALLS = 256;
/** Text that begins like a call and proves unreadable is scanned again as prose; a cap on that keeps time linear. */
export const MAX_FALSE_STARTS = 64;
/** In a row, before one call. A run that leads to none is read again from each, so this too keeps time linear. */
export const MAX_OPENERS = 8;
