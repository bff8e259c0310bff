// Builds the globals that scripts see, and returns the functions through which `mod.rs` calls a script.
(native) => {
  // These tags start the arrays in which values pass to and from the host. They must match `convert.rs`.
  const VECTOR = 0;
  const MATRIX = 1;
  const OBJECT = 2;
  const LIST = 3;
  const RECORD = 4;
  // The handles of the objects that are globals. They must match `host/object.rs`.
  const ENGINE = 0;
  const INPUT = 1;
  const STORAGE = 2;
  const SCENE = 4;

  const MAX_LOG_LINE = 2000;
  const DEFAULT_BAND_COUNT = 16;
  const { Vec2, Vec3, Vec4 } = globalThis;
  const VECTOR_CLASSES = { 2: Vec2, 3: Vec3, 4: Vec4 };

  // The state of each loaded script, by its id.
  const scripts = new Map();
  let currentScript;
  // The proxy of each host object, by key. An object thus keeps its identity, and the fields that scripts add to it.
  const proxies = new Map();
  // The handle of each proxy.
  const handles = new WeakMap();

  // Packing and unpacking values

  // Packs a primitive, a host object, a vector or a matrix. Anything else becomes undefined.
  function pack(value) {
    if (typeof value !== 'object' || value === null) return value;
    const handle = handles.get(value);
    if (handle !== undefined) return [OBJECT, handle];
    const { x, y, z, w, m } = value;
    if (typeof x === 'number' && typeof y === 'number') return [VECTOR, x, y, z, w];
    return m?.length === 9 || m?.length === 16 ? [MATRIX, ...m] : undefined;
  }

  // Also packs arrays and plain objects, for the methods that take those.
  function packData(value) {
    if (Array.isArray(value) || ArrayBuffer.isView(value)) return [LIST, ...Array.from(value, packData)];
    const isVector = value instanceof Vec2 || value instanceof Vec3 || value instanceof Vec4;
    if (typeof value !== 'object' || value === null || isVector || handles.has(value)) return pack(value);
    if (typeof value.toJSON === 'function') return packData(value.toJSON());
    return [RECORD, ...Object.entries(value).flatMap(([key, member]) => [key, packData(member)])];
  }

  // Packs a value that is to replace `current`. Text can be replaced by anything but null and undefined.
  function packReplacement(current, value) {
    return typeof current === 'string' && value != null ? String(value).toWellFormed() : pack(value);
  }

  function unpack(packed) {
    if (typeof packed !== 'object') return packed;
    if (packed[0] === VECTOR) return new VECTOR_CLASSES[packed.length - 1](packed[1], packed[2], packed[3], packed[4]);
    const [tag, ...items] = packed;
    if (tag === MATRIX) return Object.assign(Object.create(MATRIX_CLASSES[items.length].prototype), { m: items });
    if (tag === OBJECT) return proxyFor(...items);
    if (tag === LIST) return items.map(unpack);
    // In a record, keys and values alternate.
    return Object.fromEntries(items.flatMap((key, index) => (index % 2 ? [] : [[key, unpack(items[index + 1])]])));
  }

  const callHost = (request, handle, key, a, b, c) => unpack(native.callHost(request, handle, key, a, b, c));

  // Methods

  // Returns a function that cancels the timer.
  function startTimer(name, callback, milliseconds) {
    if (typeof callback !== 'function') throw new TypeError(`${name} takes a function, then milliseconds`);
    const { tasks } = currentScript;
    const id = callHost('startTimer', ENGINE, name, (Number(milliseconds) || 0) / 1000);
    tasks.set(id, callback);
    return () => {
      if (tasks.delete(id)) callHost('cancelTask', ENGINE, '', id);
    };
  }

  // Copies the spectrum into the buffers in place. This runs in every tick, so it reads the packed record directly.
  function fillAudioBuffers(buffers, bandCount) {
    const record = native.callHost('call', ENGINE, 'registerAudioBuffers', bandCount, undefined, undefined);
    for (let index = 1; index < record.length; index += 2) {
      const channel = record[index];
      const buffer = (buffers[channel] ??= new Float32Array(bandCount));
      buffer.set(record[index + 1].slice(1));
    }
    return buffers;
  }

  // The methods that keep a function or a buffer of the script's, which the host cannot do.
  // Each gets the handle of its object first.
  const JS_METHODS = {
    setTimeout: (_, ...args) => startTimer('setTimeout', ...args),
    setInterval: (_, ...args) => startTimer('setInterval', ...args),
    addEndedCallback(source, callback) {
      const id = callHost('addEndListener', source, '');
      if (id !== undefined) currentScript.tasks.set(id, callback);
    },
    registerAudioBuffers(_, bandCount = DEFAULT_BAND_COUNT) {
      const { audioBuffers } = currentScript;
      if (!audioBuffers.has(bandCount)) audioBuffers.set(bandCount, fillAudioBuffers({}, bandCount));
      return audioBuffers.get(bandCount);
    },
  };

  function createMethod(handle, name) {
    if (Object.hasOwn(JS_METHODS, name)) return JS_METHODS[name].bind(undefined, handle);
    const convert = native.takesData(name) ? packData : pack;
    return (a, b, c) => callHost('call', handle, name, convert(a), convert(b), convert(c));
  }

  // Objects

  // The target of the proxy holds the fields that scripts add.
  function createProxy(handle) {
    let methodNames;
    const methods = new Map();
    const getField = (key) => (typeof key === 'string' ? callHost('get', handle, key) : undefined);
    const isMethod = (key) => {
      methodNames ??= new Set(callHost('methodNames', handle, ''));
      // Only Lua has tweens.
      if (methodNames.has(key)) return key !== 'tween';
      // Scripts keep no fields on the engine, so an unknown camel-case name there is a method that walld lacks.
      return handle === ENGINE && /^[a-z]+[A-Z]/.test(key);
    };
    return new Proxy({}, {
      get(target, key) {
        if (typeof key !== 'string' || key in target) return target[key];
        const value = methods.get(key) ?? getField(key);
        if (value !== undefined || key === 'toJSON' || !isMethod(key)) return value;
        return methods.set(key, createMethod(handle, key)).get(key);
      },
      set(target, key, value) {
        const current = Object.hasOwn(target, key) ? undefined : getField(key);
        if (current === undefined) target[key] = value;
        else callHost('set', handle, key, packReplacement(current, value));
        return true;
      },
      has: (target, key) => key in target || getField(key) !== undefined || (typeof key === 'string' && isMethod(key)),
    });
  }

  // A cached proxy with another handle belongs to a destroyed layer, and is replaced.
  function proxyFor(handle, key = handle) {
    if (handles.get(proxies.get(key)) !== handle) {
      proxies.set(key, createProxy(handle));
      handles.set(proxies.get(key), handle);
    }
    return proxies.get(key);
  }

  // Globals

  // A matrix keeps its numbers in the field `m`, and the host does the arithmetic.
  function matrixClass(dimension) {
    const call = (name, ...args) => callHost(`mat${dimension}`, ENGINE, name, ...args.map(pack));
    const Matrix = class {
      constructor(other) {
        const length = dimension * dimension;
        const identityAt = (_, index) => Number(index % (dimension + 1) === 0);
        this.m = other?.m?.length === length ? [...other.m] : Array.from({ length }, identityAt);
      }

      // Reads the translation, or sets it in place.
      translation(to) {
        return to === undefined ? call('translation', this) : Object.assign(this, call('translation', this, to));
      }

      toString() {
        return this.m.join(' ');
      }
    };
    const [constructors, methods] = native.matrixMembers(dimension);
    for (const name of constructors) Matrix[name] = (a, b, c) => call(name, a, b, c);
    for (const name of methods) {
      Matrix.prototype[name] ??= function (a, b) {
        return call(name, this, a, b);
      };
    }
    return Matrix;
  }
  const MATRIX_CLASSES = { 9: matrixClass(3), 16: matrixClass(4) };

  // Returns a builder that collects the initial value of each property. Its other options are for an editor.
  function createScriptProperties() {
    const values = {};
    const adder = (initialValue) => (options) => {
      values[options.name] = initialValue(options);
      return builder;
    };
    const addValue = adder(({ value }) => value);
    const addCombo = adder(({ options }) => options?.[0]?.value);
    const builder = {
      addSlider: addValue,
      addCheckbox: addValue,
      addText: addValue,
      addColor: addValue,
      addCombo,
      finish: () => values,
    };
    return builder;
  }

  const log = (...words) =>
    callHost('log', ENGINE, '', words.map(String).join(' ').slice(0, MAX_LOG_LINE).toWellFormed());
  const shared = {};
  Object.assign(globalThis, {
    engine: proxyFor(ENGINE),
    input: proxyFor(INPUT),
    localStorage: proxyFor(STORAGE),
    thisScene: proxyFor(SCENE),
    shared,
    console: { log, error: log, warn: log, info: log, debug: log },
    Mat3: MATRIX_CLASSES[9],
    Mat4: MATRIX_CLASSES[16],
    MediaPlaybackEvent: Object.freeze({ PLAYBACK_STOPPED: 0, PLAYBACK_PLAYING: 1, PLAYBACK_PAUSED: 2 }),
    createScriptProperties,
  });
  // The host needs to know which scripts tell the time, and may have a clock of its own.
  const readWallClock = () => callHost('readWallClock', ENGINE, '');
  Date.now = readWallClock;
  globalThis.Date = new Proxy(Date, {
    apply: (Target) => String(new Target(readWallClock())),
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length === 0 ? [readWallClock()] : args, newTarget),
  });
  Date.prototype.constructor = Date;
  for (const name of ['thisLayer', 'thisObject']) {
    Object.defineProperty(globalThis, name, { get: () => currentScript?.[name] });
  }

  // Calls from walld

  // Makes a script the current one, and returns its state.
  const enter = (id) => (currentScript = scripts.get(id));

  return {
    addScript(id, layer, object) {
      scripts.set(id, {
        thisLayer: unpack(layer),
        thisObject: unpack(object),
        tasks: new Map(),
        audioBuffers: new Map(),
      });
      enter(id);
    },
    // Returns the names of the exported functions.
    setExports(id, exports) {
      enter(id).exports = exports;
      if (exports.__workshopId !== undefined) callHost('setWorkshopId', ENGINE, String(exports.__workshopId));
      return Object.keys(exports).filter((name) => typeof exports[name] === 'function');
    },
    // Only the properties that the script declares are set.
    setScriptProperties(id, settings) {
      const declared = enter(id).exports.scriptProperties ?? {};
      for (const [name, value] of Object.entries(unpack(settings))) {
        if (value === undefined || !Object.hasOwn(declared, name)) continue;
        declared[name] = declared[name] instanceof Vec3 ? new Vec3(value) : value;
      }
    },
    // The last argument that is given is the value that the result replaces.
    runCallback(id, name, first, second) {
      const { [name]: callback } = enter(id).exports;
      return packReplacement(second ?? first, callback(unpack(first), unpack(second)));
    },
    runTask(id, task, isLast) {
      const callback = enter(id).tasks.get(task);
      if (isLast) currentScript.tasks.delete(task);
      callback?.();
    },
    refillAudioBuffers(id) {
      enter(id).audioBuffers.forEach(fillAudioBuffers);
    },
    removeScript(id, isOverMemory) {
      scripts.delete(id);
      currentScript = undefined;
      // The next script would be stopped for the memory that this one has left in `shared`.
      if (isOverMemory) {
        for (const key of Reflect.ownKeys(shared)) Reflect.deleteProperty(shared, key);
      }
    },
  };
};
