import { useEffect, useState } from "react";

/** State that outlives a reload. The key must stay the same while the component is mounted. */
export function useKept<Value>(key: string, initial: Value) {
  const state = useState<Value>(() => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial);
  const [value] = state;
  useEffect(() => sessionStorage.setItem(key, JSON.stringify(value ?? null)), [key, value]);
  return state;
}
