// Ids and digests. Browsers offer randomUUID() and SHA-256 only over HTTPS.

function hex(bytes) {
  return Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return hex(bytes).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

// Normalizes a typed name for comparison, as the server does.
export const nameKey = (name) => name?.normalize("NFKC").toLowerCase().split(/\s+/).filter(Boolean).join(" ");

// Derives an id from a seed and a purpose, so that every tab and retry gets the same one.
export function idFrom(seed, purpose) {
  return `${seed}.${hex(sha256(new TextEncoder().encode(purpose).buffer)).slice(0, 12)}`;
}

export async function digestOf(buffer) {
  return hex(crypto.subtle ? await crypto.subtle.digest("SHA-256", buffer) : sha256(buffer));
}

// FIPS 180-4, for plain HTTP. The server checks every digest, so a fault here loses nothing.
function sha256(buffer) {
  const primes = [];
  for (let n = 2; primes.length < 64; n++) if (primes.every((p) => n % p)) primes.push(n);
  const fraction = (root) => (root % 1) * 2 ** 32;
  const constants = Int32Array.from(primes, (p) => fraction(Math.cbrt(p)));
  const hash = Int32Array.from(primes.slice(0, 8), (p) => fraction(Math.sqrt(p)));
  const turn = (word, by) => (word >>> by) | (word << (32 - by));

  const padded = new Uint8Array(Math.ceil((buffer.byteLength + 9) / 64) * 64);
  padded.set(new Uint8Array(buffer));
  padded[buffer.byteLength] = 0x80;
  const message = new DataView(padded.buffer);
  message.setBigUint64(padded.length - 8, BigInt(buffer.byteLength) * 8n);

  const words = new Int32Array(64);
  for (let block = 0; block < padded.length; block += 64) {
    let [a, b, c, d, e, f, g, h] = hash;
    for (let i = 0; i < 64; i++) {
      if (i < 16) {
        words[i] = message.getInt32(block + 4 * i);
      } else {
        const x = words[i - 15];
        const y = words[i - 2];
        const mixed = (turn(x, 7) ^ turn(x, 18) ^ (x >>> 3)) + (turn(y, 17) ^ turn(y, 19) ^ (y >>> 10));
        words[i] = words[i - 16] + words[i - 7] + mixed;
      }
      const first = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + words[i];
      const second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      [h, g, f, e, d, c, b, a] = [g, f, e, (d + first) | 0, c, b, a, (first + second) | 0];
    }
    [a, b, c, d, e, f, g, h].forEach((word, i) => (hash[i] += word));
  }
  const out = new DataView(new ArrayBuffer(32));
  hash.forEach((word, i) => out.setInt32(4 * i, word));
  return out.buffer;
}
