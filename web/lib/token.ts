// Not a cookie: a browser sends those to every port of a host, and so to the servers that an agent starts.
const KEY = "token";

export function authorization(): Record<string, string> {
  return { authorization: `Bearer ${localStorage.getItem(KEY)}` };
}

/** Takes the token from the address, or trades the ticket there for it, and leaves neither in the history. */
export async function signIn(): Promise<void> {
  const given = new URLSearchParams(location.hash.slice(1));
  const ticket = given.get("ticket");
  const token = ticket ? await redeem(ticket) : given.get("token");
  if (token) localStorage.setItem(KEY, token);
  if (token || ticket) history.replaceState(null, "", location.pathname);
}

async function redeem(ticket: string): Promise<string | null> {
  const response = await fetch("/ticket", { method: "POST", headers: { authorization: `Bearer ${ticket}` } });
  return response.ok ? response.text() : null;
}
