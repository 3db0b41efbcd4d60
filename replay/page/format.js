// Numbers as a reader wants them.

const WHOLE = new Intl.NumberFormat("en");

/** @param {number} number */
export function count(number) {
  return WHOLE.format(number);
}

/** @param {number} number @param {string} noun */
export function counted(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} number */
export function significant(number, digits = 3) {
  return String(Number(number.toPrecision(digits)));
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 0.9995e-3) return `${significant(seconds * 1e6)} µs`;
  return seconds < 0.9995 ? `${significant(seconds * 1e3)} ms` : `${significant(seconds)} s`;
}

/** @param {number} seconds */
export function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

/** The least of 1, 2 and 5 times a power of ten that is at least `number`. @param {number} number */
export function roundUp(number) {
  const power = 10 ** Math.floor(Math.log10(number));
  return power * ([1, 2, 5].find((factor) => factor * power >= number) ?? 10);
}

/** @param {number} number @param {number} low @param {number} high */
export function clamp(number, low, high) {
  return Math.min(Math.max(number, low), high);
}
