// Closes the ways around the time limit. QuickJS has no files, network or processes, so there is nothing to remove.
//
// QuickJS checks the time once in 10,000 steps, and a built-in function counts as one step however long it takes.
// The allocator checks the time in the built-ins that allocate. The other slow ones are wrapped here.
(native, seed) => {
  const { checkLimits } = native;
  const { apply } = Reflect;
  // A built-in that works on this many items or characters checks the time first.
  const LARGE_LENGTH = 4096;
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

  const BULK_METHODS = 'indexOf lastIndexOf includes fill copyWithin reverse sort';
  guardMethods(Array.prototype, `${BULK_METHODS} shift unshift splice`, checkIfLarge);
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
