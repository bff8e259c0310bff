// The objects that scripts see, and the functions through which walld calls a script.
(native) => {
  // `convert.rs` has the same tags, and `object.rs` these handles.
  const [VECTOR, MATRIX, OBJECT, LIST, RECORD] = [0, 1, 2, 3, 4];
  const [ENGINE, INPUT, STORAGE, SCENE] = [0, 1, 2, 4];
  const LONGEST_LINE = 2000;
  const { Vec2, Vec3, Vec4 } = globalThis;
  const VECTORS = { 2: Vec2, 3: Vec3, 4: Vec4 };

  const scripts = new Map();
  let running;
  // By place, each with its handle. A layer is always the same object, and keeps a script's own fields.
  const objects = new Map();
  const handles = new WeakMap();

  function pack(value) {
    if (typeof value !== 'object' || value === null) return value;
    const handle = handles.get(value);
    if (handle !== undefined) return [OBJECT, handle];
    const { x, y, z, w, m } = value;
    if (typeof x === 'number' && typeof y === 'number') return [VECTOR, x, y, z, w];
    return m?.length === 9 || m?.length === 16 ? [MATRIX, ...m] : undefined;
  }

  function packData(value) {
    if (Array.isArray(value) || ArrayBuffer.isView(value)) return [LIST, ...Array.from(value, packData)];
    const isVector = value instanceof Vec2 || value instanceof Vec3 || value instanceof Vec4;
    if (typeof value !== 'object' || value === null || isVector || handles.has(value)) return pack(value);
    if (typeof value.toJSON === 'function') return packData(value.toJSON());
    return [RECORD, ...Object.entries(value).flatMap(([key, member]) => [key, packData(member)])];
  }

  // A text takes anything but null and undefined.
  function packFor(current, value) {
    return typeof current === 'string' && value != null ? String(value).toWellFormed() : pack(value);
  }

  function unpack(packed) {
    if (typeof packed !== 'object') return packed;
    if (packed[0] === VECTOR) return new VECTORS[packed.length - 1](packed[1], packed[2], packed[3], packed[4]);
    const [tag, ...items] = packed;
    if (tag === MATRIX) return Object.assign(Object.create(MATRICES[items.length].prototype), { m: items });
    if (tag === OBJECT) return objectFor(...items);
    if (tag === LIST) return items.map(unpack);
    return Object.fromEntries(items.flatMap((key, index) => (index % 2 ? [] : [[key, unpack(items[index + 1])]])));
  }

  const ask = (request, handle, key, a, b, c) => unpack(native.ask(request, handle, key, a, b, c));

  function startTimer(name, callback, milliseconds) {
    if (typeof callback !== 'function') throw new TypeError(`${name} takes a function, then milliseconds`);
    const { tasks } = running;
    const id = ask('timer', ENGINE, name, (Number(milliseconds) || 0) / 1000);
    tasks.set(id, callback);
    return () => {
      if (tasks.delete(id)) ask('cancel', ENGINE, '', id);
    };
  }

  function fill(buffers, count) {
    const bands = native.ask('call', ENGINE, 'registerAudioBuffers', count, undefined, undefined);
    for (let index = 1; index < bands.length; index += 2) {
      (buffers[bands[index]] ??= new Float32Array(count)).set(bands[index + 1].slice(1));
    }
    return buffers;
  }

  // The methods that take functions, or keep what they give. Each gets the handle first.
  const OWN_METHODS = {
    setTimeout: (_, ...given) => startTimer('setTimeout', ...given),
    setInterval: (_, ...given) => startTimer('setInterval', ...given),
    addEndedCallback(video, callback) {
      const id = ask('listenForEnd', video, '');
      if (id !== undefined) running.tasks.set(id, callback);
    },
    registerAudioBuffers(_, count = 16) {
      if (!running.buffers.has(count)) running.buffers.set(count, fill({}, count));
      return running.buffers.get(count);
    },
  };

  function method(handle, name) {
    if (Object.hasOwn(OWN_METHODS, name)) return OWN_METHODS[name].bind(undefined, handle);
    const convert = native.takesData(name) ? packData : pack;
    return (a, b, c) => ask('call', handle, name, convert(a), convert(b), convert(c));
  }

  function makeObject(handle) {
    let names;
    const methods = new Map();
    const field = (key) => (typeof key === 'string' ? ask('get', handle, key) : undefined);
    // Scripts keep no fields on the engine, so whatever they miss there is a method that walld lacks.
    const isMethod = (key) =>
      (names ??= new Set(ask('methods', handle, ''))).has(key) ? key !== 'tween' : handle === ENGINE && /^[a-z]+[A-Z]/.test(key);
    return new Proxy({}, {
      get(own, key) {
        if (typeof key !== 'string' || key in own) return own[key];
        const value = methods.get(key) ?? field(key);
        if (value !== undefined || key === 'toJSON' || !isMethod(key)) return value;
        return methods.set(key, method(handle, key)).get(key);
      },
      set(own, key, value) {
        const current = Object.hasOwn(own, key) ? undefined : field(key);
        if (current === undefined) own[key] = value;
        else ask('set', handle, key, packFor(current, value));
        return true;
      },
      has: (own, key) => key in own || field(key) !== undefined || (typeof key === 'string' && isMethod(key)),
    });
  }

  function objectFor(handle, place = handle) {
    if (handles.get(objects.get(place)) !== handle) {
      objects.set(place, makeObject(handle));
      handles.set(objects.get(place), handle);
    }
    return objects.get(place);
  }

  function matrixClass(side) {
    const call = (name, ...given) => ask(`mat${side}`, ENGINE, name, ...given.map(pack));
    const Matrix = class {
      constructor(other) {
        const isIdentity = (_, index) => Number(index % (side + 1) === 0);
        this.m = other?.m?.length === side * side ? [...other.m] : Array.from({ length: side * side }, isIdentity);
      }

      translation(to) {
        return to === undefined ? call('translation', this) : Object.assign(this, call('translation', this, to));
      }

      toString() {
        return this.m.join(' ');
      }
    };
    const [statics, methods] = native.matrixMembers(side);
    for (const name of statics) Matrix[name] = (a, b, c) => call(name, a, b, c);
    for (const name of methods) {
      Matrix.prototype[name] ??= function (a, b) {
        return call(name, this, a, b);
      };
    }
    return Matrix;
  }
  const MATRICES = { 9: matrixClass(3), 16: matrixClass(4) };

  function createScriptProperties() {
    const values = {};
    const adder = (initial) => (options) => {
      values[options.name] = initial(options);
      return builder;
    };
    const plain = adder(({ value }) => value);
    const addCombo = adder(({ options }) => options?.[0]?.value);
    const builder = { addSlider: plain, addCheckbox: plain, addText: plain, addColor: plain, addCombo, finish: () => values };
    return builder;
  }

  const log = (...words) => ask('log', ENGINE, '', words.map(String).join(' ').slice(0, LONGEST_LINE).toWellFormed());
  const shared = {};
  Object.assign(globalThis, {
    engine: objectFor(ENGINE),
    input: objectFor(INPUT),
    localStorage: objectFor(STORAGE),
    thisScene: objectFor(SCENE),
    shared,
    console: { log, error: log, warn: log, info: log, debug: log },
    Mat3: MATRICES[9],
    Mat4: MATRICES[16],
    MediaPlaybackEvent: Object.freeze({ PLAYBACK_STOPPED: 0, PLAYBACK_PLAYING: 1, PLAYBACK_PAUSED: 2 }),
    createScriptProperties,
  });
  for (const name of ['thisLayer', 'thisObject']) Object.defineProperty(globalThis, name, { get: () => running?.[name] });

  const enter = (id) => (running = scripts.get(id));

  return {
    begin(id, layer, object) {
      scripts.set(id, { thisLayer: unpack(layer), thisObject: unpack(object), tasks: new Map(), buffers: new Map() });
      enter(id);
    },
    // Returns the names of its functions.
    adopt(id, exports) {
      enter(id).exports = exports;
      if (exports.__workshopId !== undefined) ask('workshop', ENGINE, String(exports.__workshopId));
      return Object.keys(exports).filter((name) => typeof exports[name] === 'function');
    },
    configure(id, settings) {
      const declared = enter(id).exports.scriptProperties ?? {};
      for (const [name, value] of Object.entries(unpack(settings))) {
        if (value === undefined || !Object.hasOwn(declared, name)) continue;
        declared[name] = declared[name] instanceof Vec3 ? new Vec3(value) : value;
      }
    },
    callback(id, name, first, second) {
      const { [name]: callback } = enter(id).exports;
      return packFor(second ?? first, callback(unpack(first), unpack(second)));
    },
    task(id, task, isLast) {
      const callback = enter(id).tasks.get(task);
      if (isLast) running.tasks.delete(task);
      callback?.();
    },
    refill(id) {
      enter(id).buffers.forEach(fill);
    },
    // What it left in `shared` would have the next script blamed.
    unload(id, isShortOfMemory) {
      scripts.delete(id);
      running = undefined;
      if (isShortOfMemory) for (const key of Reflect.ownKeys(shared)) Reflect.deleteProperty(shared, key);
    },
  };
};
