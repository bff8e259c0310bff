export function normalizeColor(color) {
  return new Vec3(color).divide(255);
}

export function expandColor(color) {
  return new Vec3(color).multiply(255);
}

export function hsv2rgb({ x: hue, y: saturation, z: value }) {
  const channel = (offset) => {
    const turns = hue - offset;
    const pure = Math.min(Math.max(2 - 6 * Math.abs(turns - Math.round(turns)), 0), 1);
    return value * (1 + (pure - 1) * saturation);
  };
  return new Vec3(channel(0), channel(1 / 3), channel(2 / 3));
}

export function rgb2hsv({ x: red, y: green, z: blue }) {
  const channels = [red, green, blue];
  const value = Math.max(...channels);
  const spread = value - Math.min(...channels);
  if (!(spread > 0)) return new Vec3(0, 0, value);
  const lead = channels.indexOf(value);
  const sixths = 2 * lead + (channels[(lead + 1) % 3] - channels[(lead + 2) % 3]) / spread;
  return new Vec3((sixths / 6 + 1) % 1, spread / value, value);
}
