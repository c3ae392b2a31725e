// Requests to the API. Addresses are relative, so the page also works under a path prefix.

import { askForKey, currentKey } from "./key.js";
import { plainly } from "./messages.js";

const AWAY = "The server cannot be reached."; // what a proxy's own reply comes to
const PASSING = [429, 502, 503, 504]; // the same request may well succeed later

export function address(path, query = {}) {
  const url = new URL(path, document.baseURI);
  for (const [name, given] of Object.entries(query)) {
    for (const value of [given].flat()) {
      if (value != null && value !== "") url.searchParams.append(name, value);
    }
  }
  return url.href;
}

export function modelPath(id, rest = "") {
  return `models/${encodeURIComponent(id)}${rest}`;
}

/**
 * The response, or an Error whose message is for the user. A request that lacks a valid key asks
 * for one first, unless it `isQuiet`.
 */
export async function request(path, options = {}) {
  const { method, query, json, file, accept, isQuiet } = options;
  const body = file ? formWith(file) : json && JSON.stringify(json);
  for (;;) {
    const key = currentKey();
    const headers = { Accept: accept ?? "application/json", ...options.headers };
    if (key) headers.Authorization = `Bearer ${key}`;
    if (json) headers["Content-Type"] = "application/json";
    const sent = { method: method ?? (body ? "POST" : "GET"), headers, body };
    const response = await fetch(address(path, query), sent).catch(() => {
      const orFile = file ? ", or the file has changed since it was chosen" : "";
      throw Object.assign(new Error(`The server cannot be reached${orFile}.`), { isPassing: true });
    });
    if (response.ok) return response;
    const { status } = response;
    const isPassing = PASSING.includes(status);
    const problem = await response.json().catch(() => ({}));
    const detail = problem.detail ?? (isPassing ? AWAY : `The server answered ${status}.`);
    const wantsKey = !isQuiet && (status === 401 || (status === 403 && !key));
    if (wantsKey && (currentKey() !== key || (await askForKey(plainly(detail))))) continue;
    throw Object.assign(new Error(detail), { status, isPassing, sheets: problem.sheets });
  }
}

export async function call(path, options) {
  return (await request(path, options)).json();
}

/** A plain link could not carry the key, so the reply is fetched and then saved. Gives its headers. */
export async function download(name, path, options) {
  const response = await request(path, { accept: "*/*", ...options });
  save(name, await response.blob());
  return response.headers;
}

export function save(name, blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function formWith(file) {
  const form = new FormData();
  form.append("file", file);
  return form;
}
