// Requests to the API. Addresses are relative, so the page also works under a path prefix.

import { askForKey, currentKey } from "./key.js";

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

/** The response, or an Error whose message is for the user. A refusal asks for a key first. */
export async function request(path, { method, query, json, file, accept } = {}) {
  const body = file ? formWith(file) : json && JSON.stringify(json);
  for (;;) {
    const key = currentKey();
    const headers = { Accept: accept ?? "application/json" };
    if (key) headers.Authorization = `Bearer ${key}`;
    if (json) headers["Content-Type"] = "application/json";
    const sent = { method: method ?? (body ? "POST" : "GET"), headers, body };
    const response = await fetch(address(path, query), sent).catch(() => {
      const orFile = file ? ", or the file has changed since it was chosen" : "";
      throw new Error(`The server cannot be reached${orFile}.`);
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({}));
    const detail = problem.detail ?? `The server answered ${response.status}.`;
    const wantsKey = response.status === 401 || response.status === 403;
    if (wantsKey && (currentKey() !== key || (await askForKey(detail)))) continue;
    throw Object.assign(new Error(detail), { status: response.status });
  }
}

export async function call(path, options) {
  return (await request(path, options)).json();
}

/** A plain link could not carry the key, so the reply is fetched and then saved. */
export async function download(name, path, options) {
  const blob = await (await request(path, { accept: "*/*", ...options })).blob();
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
