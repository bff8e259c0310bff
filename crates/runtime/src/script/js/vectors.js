// The classes Vec2, Vec3 and Vec4. Angles are degrees.
() => {
  const { abs, acos, atan2, cos, floor, max, min, sin, sqrt } = Math;
  const DEGREE = Math.PI / 180;
  const EQUALITY_TOLERANCE = 1e-5;
  const clamp = (value, low, high) => min(max(value, low), high);

  // A constructor takes the components, one number for all of them, another vector, or text such as "1 2 3".
  function components(x, y, z, w) {
    if (typeof x === 'string') return components(...x.trim().split(/[\s,]+/).map((word) => parseFloat(word) || 0));
    if (typeof x === 'object' && x !== null) return [x.x ?? 0, x.y ?? 0, x.z ?? 0, x.w ?? 0];
    return y === undefined ? [x ?? 0, x ?? 0, x ?? 0, x ?? 0] : [x, y, z ?? 0, w ?? z ?? 0];
  }

  class Vec2 {
    constructor(x, y) {
      if (typeof x !== 'number' || typeof y !== 'number') [x, y] = components(x, y);
      this.x = x;
      this.y = y;
    }

    perpendicular() {
      return new Vec2(this.y, -this.x);
    }

    angle() {
      return atan2(this.y, this.x) / DEGREE;
    }

    angleBetween(other) {
      return atan2(this.x * other.y - this.y * other.x, this.dot(other)) / DEGREE;
    }

    rotate(angle) {
      return this.multiply(cos(angle * DEGREE)).subtract(this.perpendicular().multiply(sin(angle * DEGREE)));
    }
  }

  class Vec3 {
    constructor(x, y, z) {
      if (typeof x !== 'number' || typeof y !== 'number' || typeof z !== 'number') [x, y, z] = components(x, y, z);
      this.x = x;
      this.y = y;
      this.z = z;
    }

    static fromSpherical(radius, theta, phi) {
      const polar = theta * DEGREE;
      const azimuth = phi * DEGREE;
      return new Vec3(sin(polar) * cos(azimuth), cos(polar), sin(polar) * sin(azimuth)).multiply(radius);
    }

    toSpherical() {
      return new Vec3(this.length(), acos(clamp(this.normalize().y, -1, 1)) / DEGREE, atan2(this.z, this.x) / DEGREE);
    }

    cross({ x, y, z }) {
      return new Vec3(this.y * z - this.z * y, this.z * x - this.x * z, this.x * y - this.y * x);
    }

    angleBetween(other) {
      return acos(clamp(this.normalize().dot(new Vec3(other).normalize()), -1, 1)) / DEGREE;
    }

    refract(normal, eta) {
      const cosine = this.dot(normal);
      const k = 1 - eta * eta * (1 - cosine * cosine);
      return k < 0 ? new Vec3() : this.multiply(eta).subtract(new Vec3(normal).multiply(eta * cosine + sqrt(k)));
    }
  }

  class Vec4 {
    constructor(x, y, z, w) {
      [this.x, this.y, this.z, this.w] = components(x, y, z, w);
    }
  }

  // Each operation takes one component of this vector, and the same component of up to two arguments.
  const PER_COMPONENT = {
    add: (a, b) => a + b,
    subtract: (a, b) => a - b,
    multiply: (a, b) => a * b,
    divide: (a, b) => a / b,
    mod: (a, b) => a - b * floor(a / b),
    min: (a, b) => min(a, b),
    max: (a, b) => max(a, b),
    step: (value, edge) => Number(value >= edge),
    mix: (a, b, fraction) => a + (b - a) * fraction,
    clamp,
    smoothStep(value, low, high) {
      const fraction = clamp((value - low) / (high - low), 0, 1);
      return fraction * fraction * (3 - 2 * fraction);
    },
    copy: (a) => a,
    negate: (a) => -a,
    fract: (a) => a - floor(a),
    abs,
    floor,
    ceil: Math.ceil,
    round: Math.round,
    sign: Math.sign,
  };

  // An argument may be a plain number, which stands for every component.
  const componentOf = (value, axis) => (typeof value === 'object' ? value[axis] : value);

  for (const [Vector, axes] of [[Vec2, ['x', 'y']], [Vec3, ['x', 'y', 'z']], [Vec4, ['x', 'y', 'z', 'w']]]) {
    const methods = {
      dot(other) {
        return this.x * other.x + this.y * other.y + (this.z ?? 0) * (other.z ?? 0) + (this.w ?? 0) * (other.w ?? 0);
      },
      lengthSqr() {
        return this.dot(this);
      },
      length() {
        return sqrt(this.dot(this));
      },
      distanceSqr(other) {
        return this.subtract(other).lengthSqr();
      },
      distance(other) {
        return this.subtract(other).length();
      },
      normalize() {
        return this.divide(this.length() || 1);
      },
      reflect(normal) {
        return this.subtract(new Vector(normal).multiply(2 * this.dot(normal)));
      },
      project(onto) {
        return new Vector(onto).multiply(this.dot(onto) / new Vector(onto).lengthSqr());
      },
      equals(other) {
        return axes.every((axis) => abs(this[axis] - other?.[axis]) < EQUALITY_TOLERANCE);
      },
      isFinite() {
        return axes.every((axis) => Number.isFinite(this[axis]));
      },
      toString() {
        return axes.map((axis) => this[axis]).join(' ');
      },
    };
    for (const [name, operation] of Object.entries(PER_COMPONENT)) {
      methods[name] = function (b = 0, c = 0) {
        // A component that the other vector lacks stays as it is.
        const apply = (axis) => {
          const other = componentOf(b, axis);
          return other === undefined ? this[axis] : operation(this[axis], other, componentOf(c, axis));
        };
        return new Vector(apply('x'), apply('y'), axes.length > 2 ? apply('z') : 0, axes.length > 3 ? apply('w') : 0);
      };
    }
    // Like the methods of a class, these are not enumerable.
    for (const [name, value] of Object.entries(methods)) {
      Object.defineProperty(Vector.prototype, name, { value, writable: true, configurable: true });
    }
  }

  Object.assign(globalThis, { Vec2, Vec3, Vec4 });
};
