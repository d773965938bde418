// Calls the mission's program, in the protocol of `docs/protocol.md`.

/**
 * @typedef {{ directive: unknown, fields: string[][], path: string, message: string }} Problem
 * @typedef {{ result: any, attachments: Uint8Array<ArrayBuffer>[] }} Answer
 */

/** The compiler does not know these two yet. */
const RawJson = /** @type {{ rawJSON: (text: string) => object, isRawJSON: (value: unknown) => boolean }} */ (
  /** @type {unknown} */ (JSON)
);

const token = new URLSearchParams(location.search).get("token");

/** An error that the program answered with. Its kind is "offline" if there was no answer. */
export class Failure extends Error {
  /** @param {{ kind: string, message: string, problems?: Problem[] }} error */
  constructor({ kind, message, problems = [] }) {
    super(message);
    this.kind = kind;
    this.problems = problems;
  }
}

/**
 * A whole number that keeps all its digits on the way to the program.
 * @param {string} digits
 */
export const exact = (digits) =>
  Number.isSafeInteger(Number(digits)) ? Number(digits) : RawJson.rawJSON(String(BigInt(digits)));

export const isExact = RawJson.isRawJSON;

/**
 * Reads JSON without rounding an integer beyond 2^53.
 * @param {string} text
 */
export function parseJson(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  /** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
  const revive = (_, value, { source = "" } = {}) =>
    typeof value === "number" && /^-?\d+$/.test(source) ? exact(source) : value;
  return JSON.parse(text, revive);
}

/**
 * The page holds ids as text.
 * @param {unknown} id
 */
export const idOf = (id) => JSON.stringify(id);

export const newId = () => crypto.randomUUID();

/**
 * @param {string} method
 * @param {object} params
 * @param {{ id?: string, signal?: AbortSignal }} options
 * @returns {Promise<Answer>}
 */
export async function request(method, params = {}, { id = newId(), signal } = {}) {
  const body = JSON.stringify({ version: 1, id, method, params });
  let response, bytes;
  try {
    response = await fetch("/call", { method: "POST", headers: { Authorization: `Bearer ${token}` }, body, signal });
    bytes = new Uint8Array(await response.arrayBuffer());
  } catch {
    throw new Failure({ kind: signal?.aborted ? "canceled" : "offline", message: "The program does not answer." });
  }
  if (!response.ok) {
    // Another run of the program may have the port by now, and has a token of its own.
    throw new Failure({
      kind: response.status === 413 ? "request" : "offline",
      message: new TextDecoder().decode(bytes),
    });
  }
  let at = bytes.indexOf(10) + 1;
  const { result, error, attachments = [] } = parseJson(new TextDecoder().decode(bytes.subarray(0, at)));
  if (error) throw new Failure(error);
  return { result, attachments: attachments.map((/** @type {number} */ length) => bytes.subarray(at, (at += length))) };
}

/** @type {(...call: Parameters<typeof request>) => Promise<any>} */
export const call = async (...call) => (await request(...call)).result;

/**
 * Anything else that is thrown is a bug, and goes on its way.
 * @param {unknown} error
 */
export function failureOf(error) {
  if (error instanceof Failure) return error;
  throw error;
}
