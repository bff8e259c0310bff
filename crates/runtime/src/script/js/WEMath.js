// The module WEMath, which scripts can import.

export const deg2rad = Math.PI / 180;
export const rad2deg = 180 / Math.PI;

export function mix(a, b, fraction) {
  return a + (b - a) * fraction;
}

export function smoothStep(low, high, value) {
  const fraction = Math.min(Math.max((value - low) / (high - low), 0), 1);
  return fraction * fraction * (3 - 2 * fraction);
}
