export const deg2rad = Math.PI / 180;
export const rad2deg = 180 / Math.PI;

export function mix(a, b, share) {
  return a + (b - a) * share;
}

export function smoothStep(low, high, value) {
  const share = Math.min(Math.max((value - low) / (high - low), 0), 1);
  return share * share * (3 - 2 * share);
}
