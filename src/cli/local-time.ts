/** Such as `2027-01-05 17:30`, in this machine's time zone. */
export function localTime(epochMs: number): string {
  const offsetMs = new Date(epochMs).getTimezoneOffset() * 60_000;
  return new Date(epochMs - offsetMs).toISOString().slice(0, 16).replace("T", " ");
}
