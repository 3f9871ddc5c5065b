import { url } from "./route.js";

const TOKEN = "smelter.token";
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** An answer that is not a success. The status is 0 if there was no answer from Smelter. */
export class ApiError extends Error {
  constructor(status, body) {
    super(body?.detail ?? "The service does not answer.");
    this.status = status;
    this.body = body;
  }

  get isOutage() {
    return this.status === 0 || this.status === 503;
  }
}

/** The token lasts as long as the browser's tab. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (secret) => sessionStorage.setItem(TOKEN, secret),
  clear: () => sessionStorage.removeItem(TOKEN),
};

async function send(path, query, options = {}) {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  const response = await fetch(url(["api", ...path], query), { ...options, headers, cache: "no-store" }).catch(() => {
    throw new ApiError(0);
  });
  if (response.ok) {
    return response;
  }
  // What is not JSON comes from a proxy in front of the service.
  const body = await read(response).catch(() => null);
  throw body
    ? new ApiError(response.status, body)
    : new ApiError(response.status >= 500 ? 0 : response.status, { detail: `The answer was HTTP ${response.status}.` });
}

/** A number that JavaScript would round or reformat, such as a long decimal or 10.50, is kept as its text. */
async function read(response) {
  const text = await response.text().catch(() => {
    throw new ApiError(0);
  });
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (item) => (item[0] === '"' || String(Number(item)) === item ? item : `"${item}"`)),
  );
}

export const get = (path, query) => send(path, query).then(read);

export const post = (path, body, query) =>
  send(path, query, { method: "POST", body: body instanceof FormData ? body : JSON.stringify(body) }).then(read);

/** For a part of a page that may fail alone: gives `{error}` in place of the answer. */
export const orError = (request) =>
  request.catch((error) => {
    if (error.status === 401 || error.isOutage) {
      throw error;
    }
    return { error };
  });

/** A link could not carry the token, so the file is fetched first. */
export async function download(path, query) {
  const response = await send(path, query);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = response.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
  link.click();
  URL.revokeObjectURL(link.href);
}
