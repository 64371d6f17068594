// SHA-256 (FIPS 180-4), a piece at a time. The browser's own takes a file only whole, and only on secure pages.

/* global BigInt */
const BLOCK_BYTES = 64;
const PIECE_BYTES = 1 << 21;

const PRIMES = [...Array(312).keys()].filter((n) => n > 1 && [2, 3, 5, 7, 11, 13, 17].every((p) => p === n || n % p));
/** @param {number} root */
const fractionBits = (root) => root % 1 * 2 ** 32;
const ROUND_CONSTANTS = Int32Array.from(PRIMES.map(Math.cbrt), fractionBits);
const FIRST_STATE = Int32Array.from(PRIMES.slice(0, 8).map(Math.sqrt), fractionBits);

/** @param {number} word @param {number} count */
const rotate = (word, count) => word >>> count | word << 32 - count;

/** @param {Int32Array} state @param {DataView} bytes Its whole blocks are taken in. */
function absorb(state, bytes) {
  const words = new Int32Array(64);
  for (let start = 0; start + BLOCK_BYTES <= bytes.byteLength; start += BLOCK_BYTES) {
    for (let at = 0; at < 16; at++) {
      words[at] = bytes.getInt32(start + 4 * at);
    }
    for (let at = 16; at < 64; at++) {
      const far = words[at - 15], near = words[at - 2];
      words[at] = words[at - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >>> 3) + words[at - 7] +
        (rotate(near, 17) ^ rotate(near, 19) ^ near >>> 10) | 0;
    }
    let a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
    for (let at = 0; at < 64; at++) {
      const first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & f ^ ~e & g) + ROUND_CONSTANTS[at] +
        words[at] | 0;
      const second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & b ^ a & c ^ b & c) | 0;
      h = g, g = f, f = e, e = d + first | 0, d = c, c = b, b = a, a = first + second | 0;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
  }
}

/** @param {ArrayBuffer} tail @param {number} totalBytes */
function padded(tail, totalBytes) {
  const bytes = new Uint8Array(Math.ceil((tail.byteLength + 9) / BLOCK_BYTES) * BLOCK_BYTES);
  bytes.set(new Uint8Array(tail));
  bytes[tail.byteLength] = 0x80;
  const view = new DataView(bytes.buffer);
  view.setBigUint64(bytes.length - 8, BigInt(totalBytes * 8));
  return view;
}

/**
 * @param {Blob} blob
 * @param {(bytes: number) => void} onRead Hears of each piece, and may throw to stop.
 * @returns {Promise<string>} Hex digits.
 */
export async function sha256(blob, onRead) {
  const state = FIRST_STATE.slice();
  for (let start = 0; start <= blob.size; start += PIECE_BYTES) {
    const piece = await blob.slice(start, start + PIECE_BYTES).arrayBuffer();
    absorb(state, piece.byteLength < PIECE_BYTES ? padded(piece, blob.size) : new DataView(piece));
    onRead(piece.byteLength);
  }
  return [...state].map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}
