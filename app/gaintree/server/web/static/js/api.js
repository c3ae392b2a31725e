// Requests to the API. Addresses are relative, so the page also works under a path prefix.

import { askForKey, currentKey } from "./key.js";
import { reworded } from "./messages.js";

const TRANSIENT_STATUSES = [429, 502, 503, 504]; // the same request may well succeed later
const BLOB_LIFETIME_MS = 60_000; // long enough for the browser to have begun saving it

/** A list repeats its parameter. Null and "" are left out. */
export function apiUrl(path, query = {}) {
  const url = new URL(path, document.baseURI);
  for (const [name, given] of Object.entries(query)) {
    const values = Array.isArray(given) ? given : [given];
    for (const value of values) {
      if (value == null || value === "") continue;
      url.searchParams.append(name, typeof value === "object" ? JSON.stringify(value) : value);
    }
  }
  return url.href;
}

export function modelPath(id, rest = "") {
  return `models/${encodeURIComponent(id)}${rest}`;
}

/** Where this page shows a model. */
export function modelAddress(id) {
  return `#/${modelPath(id)}`;
}

/** A failed request. Its message is for the user. */
class RequestError extends Error {
  /** `sheets` are those of a workbook whose sheet must be chosen. */
  constructor(message, { status, isTransient, sheets }) {
    super(message);
    this.status = status;
    this.isTransient = isTransient;
    this.sheets = sheets;
  }
}

/**
 * Resolves to a successful response, or throws a RequestError. A request that lacks a valid key
 * asks for one and is sent again, unless `mayAskForKey` is false. See `send` for the other options.
 */
export async function request(path, { mayAskForKey = true, ...options } = {}) {
  while (true) {
    const key = currentKey();
    const response = await send(path, key, options);
    if (response.ok) return response;
    const error = await errorFrom(response);
    const needsKey = error.status === 401 || (error.status === 403 && !key);
    if (!needsKey || !mayAskForKey) throw error;
    if (currentKey() !== key) continue; // one was entered while this request was under way
    const hasNewKey = await askForKey(reworded(error.message));
    if (!hasNewKey) throw error;
  }
}

async function send(path, key, { method, query, json, file, accept, headers: extraHeaders }) {
  const headers = { Accept: accept ?? "application/json", ...extraHeaders };
  if (key) headers.Authorization = `Bearer ${key}`;
  let body;
  if (file) {
    body = new FormData();
    body.append("file", file);
  } else if (json) {
    body = JSON.stringify(json);
    headers["Content-Type"] = "application/json";
  }
  method ??= body ? "POST" : "GET";
  const url = apiUrl(path, query);
  try {
    return await fetch(url, { method, headers, body });
  } catch {
    const orFile = file ? ", or the file has changed since it was chosen" : "";
    throw new RequestError(`The server cannot be reached${orFile}.`, { isTransient: true });
  }
}

async function errorFrom(response) {
  const { status } = response;
  const isTransient = TRANSIENT_STATUSES.includes(status);
  // A reply that is not JSON comes from a proxy.
  const problem = await response.json().catch(() => ({}));
  const fallback = isTransient ? "The server cannot be reached." : `The server answered ${status}.`;
  const message = problem.detail ?? fallback;
  return new RequestError(message, { status, isTransient, sheets: problem.sheets });
}

export async function requestJson(path, options) {
  const response = await request(path, options);
  return response.json();
}

/** Fetch a reply and save it, since a plain link could not carry the key. Gives its headers. */
export async function download(name, path, options) {
  const response = await request(path, { accept: "*/*", ...options });
  saveBlob(name, await response.blob());
  return response.headers;
}

export function saveBlob(name, blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), BLOB_LIFETIME_MS);
}
