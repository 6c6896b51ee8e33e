// Calls to the public API. Anything but a JSON success becomes a Failure that says what to do.

export class Failure extends Error {
  constructor(message, { status = 0, faults = [] } = {}) {
    super(message);
    this.status = status;
    this.faults = faults;
  }
}

export const sitePath = (siteId) => `/sites/${encodeURIComponent(siteId)}`;

export async function call(path, { method = "GET", body, csrf, type } = {}) {
  const headers = { Accept: "application/json" };
  if (csrf) headers["X-CSRFToken"] = csrf;
  if (type) headers["Content-Type"] = type;
  let reply;
  try {
    reply = await fetch(`/api/v1${path}`, { method, body, headers, redirect: "error" });
  } catch {
    throw new Failure(
      navigator.onLine ? "The server could not be reached." : "This phone has no connection.",
    );
  }
  const answer = await reply.json().catch(() => null);
  if (reply.ok && answer) return answer;
  if (reply.status === 401) throw new Failure("You are signed out.", { status: 401 });
  if (!answer?.detail) throw new Failure("Something other than the server answered.");
  throw new Failure(answer.detail, { status: reply.status, faults: answer.errors });
}

// The token is fetched when sending, not when the form opens: a form may outlive a session.
export async function tokenFor(userId) {
  const caller = await call("/session");
  if (caller.id !== userId) {
    throw new Failure("Someone else has signed in since this form was opened.", { status: 401 });
  }
  return caller.csrf_token;
}

export async function sendPhoto(siteId, file, csrf) {
  const request = { method: "POST", body: file, csrf, type: "application/octet-stream" };
  let path = `${sitePath(siteId)}/photos`;
  // Browsers offer SHA-256 only over HTTPS. Without it the server works the digest out.
  if (crypto.subtle) {
    path += `/${hex(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()))}`;
    request.method = "PUT";
  }
  return (await call(path, request)).sha256;
}

export async function sendEntries(siteId, entries, csrf) {
  const request = { method: "POST", body: JSON.stringify({ entries }), csrf };
  const receipt = await call(`${sitePath(siteId)}/entries`, { ...request, type: "application/json" });
  if (!entries.every(({ id }) => receipt.entries?.some((stamp) => stamp.id === id))) {
    throw new Failure("The server's answer was not a receipt.");
  }
  return receipt.entries;
}

function hex(buffer) {
  return Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// crypto.randomUUID() is missing on plain HTTP too.
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return hex(bytes).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
