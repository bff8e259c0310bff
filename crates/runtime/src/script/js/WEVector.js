// The module WEVector, which scripts can import. Angles are degrees.

export function angleVector2(angle) {
  return new Vec2(1, 0).rotate(angle);
}

export function vectorAngle2(vector) {
  return new Vec2(vector).angle();
}
