// Closes the ways around the time limit. QuickJS has no files, network or processes, so there is nothing to remove.
//
// QuickJS checks the time once in 10,000 steps, and a built-in function counts as one step however long it takes.
// The allocator checks the time in the built-ins that allocate. The other slow ones are wrapped here.
(native, seed) => {
  const { checkLimits, isArray } = native;
  const { apply, set } = Reflect;
  const { Object, Proxy } = globalThis;
  const isArrayOrItsProxy = Array.isArray;
  // A built-in that works on this many items or characters checks the time first.
  const LARGE_LENGTH = 4096;
  // A longer array cannot fit in the memory, and so is mostly holes. A loop over holes allocates nothing.
  const MAX_DENSE_LENGTH = 2 ** 23;
  // A search can compare the whole pattern at each position of the text, all in one step.
  const MAX_COMPARISONS = 2 ** 28;

  // Makes each named method call `guard` first, which returns the `this` to use and may change the arguments.
  function guardMethods(prototype, names, guard) {
    for (const name of names.split(' ')) {
      const original = prototype[name];
      prototype[name] = function (...args) {
        return apply(original, guard(this, args), args);
      };
    }
  }

  function checkIfLarge(subject) {
    if (!(subject?.length < LARGE_LENGTH)) checkLimits();
    return subject;
  }

  // The text and the pattern are converted to strings here, so that neither can give the built-in a different value.
  function checkSearch(subject, args) {
    const text = checkIfLarge(`${subject}`);
    if (args[0] == null || args[0][Symbol.match] !== undefined) return text;
    args[0] = `${args[0]}`;
    if (text.length * args[0].length > MAX_COMPARISONS) throw new RangeError('this search is over the limit of time');
    return text;
  }

  // Each access to such a proxy is a step of its own.
  const COUNTING_TRAPS = {
    __proto__: null,
    has: (target, key) => key in target,
    get: (target, key) => target[key],
    set: (target, key, value) => set(target, key, value),
  };

  // Anything but a real array may claim any length.
  function interruptible(list) {
    if (list == null || (isArray(list) && checkIfLarge(list).length <= MAX_DENSE_LENGTH)) return list;
    return new Proxy(Object(list), COUNTING_TRAPS);
  }

  const BULK_METHODS = 'indexOf lastIndexOf includes fill copyWithin reverse sort join toLocaleString';
  for (const name of `${BULK_METHODS} shift unshift splice slice`.split(' ')) {
    const original = Array.prototype[name];
    Array.prototype[name] = function (...args) {
      const list = interruptible(this);
      const result = apply(original, list, args);
      return result === list ? this : result;
    };
  }

  guardMethods(Array.prototype, 'concat', (first, others) => {
    let total = 0;
    const guardPart = (part) => {
      if (isArray(part) && (total += part.length) <= MAX_DENSE_LENGTH) return checkIfLarge(part);
      return isArrayOrItsProxy(part) || part?.[Symbol.isConcatSpreadable] ? new Proxy(part, COUNTING_TRAPS) : part;
    };
    for (let index = 0; index < others.length; index++) others[index] = guardPart(others[index]);
    return guardPart(first);
  });

  // The built-in `flat` and `flatMap` loop over inner arrays, which no guard sees.
  const { forEach, map } = Array.prototype;
  function flatten(list, depth, result) {
    const add = (item) => {
      if (depth >= 1 && isArrayOrItsProxy(item)) flatten(item, depth - 1, result);
      else result[result.length] = item;
    };
    apply(forEach, list, [add]);
    return result;
  }
  Array.prototype.flat = function (depth = 1) {
    return flatten(this, Number(depth), []);
  };
  Array.prototype.flatMap = function (...args) {
    return flatten(apply(map, this, args), 1, []);
  };

  // Built-ins such as `drop` call a native `next` without a step, and that of an array may yield four billion values.
  const arrayIterator = Object.getPrototypeOf([].values());
  arrayIterator.next = new Proxy(arrayIterator.next, { __proto__: null });

  guardMethods(Object.getPrototypeOf(Int8Array.prototype), `${BULK_METHODS} set`, checkIfLarge);
  guardMethods(String.prototype, 'indexOf lastIndexOf includes split replace replaceAll', checkSearch);
  guardMethods(String.prototype, 'startsWith endsWith localeCompare isWellFormed', checkIfLarge);

  // The generator is SplitMix32.
  if (seed !== undefined) {
    let state = seed;
    Math.random = () => {
      state = (state + 0x9e3779b9) | 0;
      const once = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
      const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
      return ((twice ^ (twice >>> 15)) >>> 0) / 2 ** 32;
    };
  }
};
