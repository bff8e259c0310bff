// QuickJS has no files, no network and no processes. What is left to close are the ways around the time limit.
//
// It looks at the time once in 10,000 steps, and a built-in function is one step however long it takes.
// Those that allocate are caught by the allocator. The rest are wrapped here.
(native, seed) => {
  const { check } = native;
  const { apply } = Reflect;
  const LARGE = 4096;
  // A search compares each place of the text with the pattern, in one step.
  const MOST_COMPARISONS = 2 ** 28;

  function wrap(prototype, names, guarded) {
    for (const name of names.split(' ')) {
      const original = prototype[name];
      prototype[name] = function (...given) {
        return apply(original, guarded(this, given), given);
      };
    }
  }

  function checkIfLarge(subject) {
    if (!(subject?.length < LARGE)) check();
    return subject;
  }

  // Both are made text here, so that neither can give another answer the second time.
  function checkSearch(subject, given) {
    const text = checkIfLarge(`${subject}`);
    if (given[0] == null || given[0][Symbol.match] !== undefined) return text;
    given[0] = `${given[0]}`;
    if (text.length * given[0].length > MOST_COMPARISONS) throw new RangeError('this search is over the limit of time');
    return text;
  }

  const BULK = 'indexOf lastIndexOf includes fill copyWithin reverse sort';
  wrap(Array.prototype, `${BULK} shift unshift splice`, checkIfLarge);
  wrap(Object.getPrototypeOf(Int8Array.prototype), `${BULK} set`, checkIfLarge);
  wrap(String.prototype, 'indexOf lastIndexOf includes split replace replaceAll', checkSearch);
  wrap(String.prototype, 'startsWith endsWith localeCompare isWellFormed', checkIfLarge);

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
