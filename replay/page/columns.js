// Reads the records of changes that `src/report/columns.rs` writes and describes.

/** @typedef {[name: string, rows: number][]} Layout */

/** @param {string} base64 */
export async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  // Not through a Blob, which a browser may refuse for its size.
  const source = new ReadableStream({
    start(controller) {
      const piece = 1 << 20;
      for (let i = 0; i < packed.length; i += piece) controller.enqueue(packed.subarray(i, i + piece));
      controller.close();
    },
  });
  return new Uint8Array(await new Response(source.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
}

class Reader {
  /** @param {Uint8Array} bytes @param {number} at */
  constructor(bytes, at) {
    this.bytes = bytes;
    this.at = at;
  }

  next() {
    let number = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++];
      number |= (byte & 127) << shift;
      if (!(byte & 128)) return number >>> 0;
    }
  }
}

/** A stream of records, any of which can be applied to columns, or undone. */
export class Tape {
  /** @param {Uint8Array} bytes @param {Layout} layout */
  constructor(bytes, layout) {
    this.bytes = bytes;
    this.layout = layout;
    /** @type {{label: number, start: number, end: number}[]} */
    this.records = [];
    for (const reader = new Reader(bytes, 0); reader.at < bytes.length; ) {
      const [label, length] = [reader.next(), reader.next()];
      this.records.push({ label, start: reader.at, end: reader.at + length });
      reader.at += length;
    }
  }
}

const NOTHING = new Uint32Array(0);

/** The values of a tape's columns, or of some of them. */
export class Columns {
  /** @param {Tape} tape @param {string[]} [only] */
  constructor(tape, only) {
    this.tape = tape;
    this.values = tape.layout.map(([name, rows]) => (!only || only.includes(name) ? new Uint32Array(rows) : NOTHING));
    this.numbers = new Map(tape.layout.map(([name], number) => [name, number]));
  }

  /** A column that was never written is empty. @param {string} name */
  words(name, owner = 0) {
    return this.values[this.numbers.get(`${name}/${owner}`) ?? -1] ?? NOTHING;
  }

  /** @param {string} name */
  floats(name, owner = 0) {
    return new Float32Array(this.words(name, owner).buffer);
  }

  /**
   * Returns whether any of these columns changed.
   * @param {number} record @param {1 | -1} sign -1 undoes the record.
   */
  apply(record, sign, firstRow = 0) {
    const { start, end } = this.tape.records[record];
    const [gaps, changes] = [new Reader(this.tape.bytes, start), new Reader(this.tape.bytes, start)];
    let hasChanged = false;
    while (gaps.at < end) {
      const [values, gapBytes, changeBytes] = [this.values[gaps.next()], gaps.next(), gaps.next()];
      const gapsEnd = gaps.at + gapBytes;
      if (values !== NOTHING) {
        hasChanged = true;
        changes.at = gapsEnd;
        for (let row = firstRow; gaps.at < gapsEnd; row++) {
          row += gaps.next();
          const zigzag = changes.next();
          values[row] += sign * ((zigzag >>> 1) ^ -(zigzag & 1));
        }
      }
      gaps.at = gapsEnd + changeBytes;
    }
    return hasChanged;
  }
}

/** Adds up a tape in which each row is given by how it differs from the one before. @param {Tape} tape */
export function readSeries(tape) {
  const columns = new Columns(tape);
  for (const [record, { label }] of tape.records.entries()) columns.apply(record, 1, label);
  for (const values of columns.values) {
    for (let row = 1; row < values.length; row++) values[row] += values[row - 1];
  }
  return columns;
}

/** @param {Columns} columns @param {string} table @param {number} row */
export function userData(columns, table, row) {
  return (BigInt(columns.words(`${table}.userHigh`)[row]) << 32n) | BigInt(columns.words(`${table}.userLow`)[row]);
}
