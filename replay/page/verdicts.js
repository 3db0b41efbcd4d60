// What the numbers of `src/report/verdicts.rs` and `updates.rs` mean, and their colours.

/** @typedef {{title: string, color: string}} Kind */

const LISTED = 16;
const BAND_SHIFT = 5;
export const BEHIND_OCCLUDER = 6;
export const IN_HIDDEN_ZONE = 8;
const OUTSIDE_PLANE = 4;
const PLANES = ["left", "right", "bottom", "top", "near", "far"];

/** By reason. `why` follows the word "hidden". */
const REASONS = [
  { title: "not listed", color: "#c9d1dd", why: "though no test of this object alone hides it" },
  { title: "no camera", color: "#566175", why: "because the view has no camera" },
  { title: "disabled", color: "#6b5a4a", why: "because it is disabled" },
  { title: "not in the view's layers", color: "#3d6b66", why: "because its layer is not in the view's mask" },
  { title: "outside the frustum", color: "#364258", why: "outside a plane" },
  { title: "too far", color: "#4a7df0", why: "beyond the render distance or its layer's max_distance" },
  { title: "behind a box", color: "#e0524d", why: "behind an occluder" },
  {
    title: "behind fused occluders",
    color: "#e8933a",
    why: "behind a mesh, a terrain, or occluders that hide it together",
  },
  { title: "in a hidden zone", color: "#a57cf0", why: "in a zone" },
  { title: "too small", color: "#3fb8cf", why: "because it is smaller on screen than its layer's min_screen_size" },
  { title: "casts no shadow", color: "#a89f5c", why: "because it can cast no shadow on the receiver" },
  { title: "another reason", color: "#8f9db3", why: "for a reason that this tool does not know" },
];
export const FALLBACK_COLOR = "#ff5fd2";

/** In the order of drawing. @type {Kind[]} */
export const VERDICTS = [
  ...REASONS,
  { title: "visible untested", color: FALLBACK_COLOR },
  { title: "visible", color: "#6cf08a" },
];

/** @param {number} verdict */
export function reasonOf(verdict) {
  return verdict & (LISTED - 1);
}

/** An index of `VERDICTS`. @param {number} verdict */
export function verdictKind(verdict) {
  if (!(verdict & LISTED)) return reasonOf(verdict);
  return REASONS.length + (reasonOf(verdict) ? 0 : 1);
}

/** @param {number} verdict @param {number} culprit */
export function explain(verdict, culprit) {
  const [reason, band] = [reasonOf(verdict), verdict >> BAND_SHIFT];
  let why = REASONS[reason].why;
  if (reason === BEHIND_OCCLUDER) why = `behind occluder ${culprit}`;
  if (reason === IN_HIDDEN_ZONE) why = `in zone ${culprit}, which the view cannot see into`;
  if (reason === OUTSIDE_PLANE) {
    why = PLANES[culprit] ? `outside the ${PLANES[culprit]} plane` : `outside clip plane ${culprit - PLANES.length}`;
  }
  if (!(verdict & LISTED)) return `Hidden ${why}`;
  const visible = band ? `Visible in band ${band}` : "Visible";
  return reason ? `${visible} untested; it would be hidden ${why}` : visible;
}

/** In the order of drawing. The bounds lie between the rates that a game at 60 Hz gives. */
export const RATES = [
  { title: "no rate", color: "#2f3a4e", least: 0 },
  { title: "under 4 Hz", color: "#2f8f9d", least: Number.MIN_VALUE },
  { title: "4–13 Hz", color: "#4a7df0", least: 4 },
  { title: "13–17 Hz", color: "#b04fd6", least: 13 },
  { title: "17–25 Hz", color: "#f2545b", least: 17 },
  { title: "25–45 Hz", color: "#ffa630", least: 25 },
  { title: "over 45 Hz", color: "#fff3b0", least: 45 },
];

/** @param {number} code */
export function hertz(code) {
  return code ? 60 * 2 ** ((code - 100) / 4) : 0;
}

const RATE_KINDS = Uint8Array.from({ length: 256 }, (_, code) =>
  RATES.findLastIndex(({ least }) => hertz(code) >= least),
);

/** An index of `RATES`. @param {number} code */
export function rateKind(code) {
  return RATE_KINDS[Math.min(code, RATE_KINDS.length - 1)];
}
