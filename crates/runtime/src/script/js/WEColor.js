// The module WEColor, which scripts can import. Hue runs from 0 to 1.

export function normalizeColor(color) {
  return new Vec3(color).divide(255);
}

export function expandColor(color) {
  return new Vec3(color).multiply(255);
}

export function hsv2rgb({ x: hue, y: saturation, z: value }) {
  const channel = (offset) => {
    const turns = hue - offset;
    const saturated = Math.min(Math.max(2 - 6 * Math.abs(turns - Math.round(turns)), 0), 1);
    return value * (1 + (saturated - 1) * saturation);
  };
  return new Vec3(channel(0), channel(1 / 3), channel(2 / 3));
}

export function rgb2hsv({ x: red, y: green, z: blue }) {
  const channels = [red, green, blue];
  const value = Math.max(...channels);
  const chroma = value - Math.min(...channels);
  if (!(chroma > 0)) return new Vec3(0, 0, value);
  const strongest = channels.indexOf(value);
  const hueSector = 2 * strongest + (channels[(strongest + 1) % 3] - channels[(strongest + 2) % 3]) / chroma;
  return new Vec3((hueSector / 6 + 1) % 1, chroma / value, value);
}
