// Requests to the server.

/** The server understood a request, and would not do it. */
export class Refusal extends Error {}

/** @type {{ rawJSON(text: string): unknown }} */
const exact = /** @type {any} */ (JSON);

/** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
const revive = (_, value, context) =>
  typeof value === "number" && !Number.isSafeInteger(value) && /^\d+$/.test(context?.source ?? "")
    ? BigInt(context?.source ?? 0)
    : value;

/** @param {unknown} value */
export const json = (value) =>
  JSON.stringify(value, (_, part) => (typeof part === "bigint" ? exact.rawJSON(String(part)) : part));

/** @param {string} text */
export const parse = (text) => JSON.parse(text, revive);

/** @param {Response} response */
async function read(response) {
  const text = await response.text();
  if (!response.ok) throw new Refusal(text);
  return parse(text);
}

/** @param {string} path */
export const get = async (path) => read(await fetch(path));

/** @type {(path: string, body?: unknown) => Promise<any>} */
export const post = async (path, body = null) =>
  read(await fetch(path, { method: "POST", body: json(body) }));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
