// Joins a control to a value that the daemon holds, and that others may change too.

/** After a change, the daemon's news of the earlier ones may still come for this long. */
const SETTLE_MILLISECONDS = 400;

/**
 * While the user drags, only one call is under way, and the control does not jump back to an older value.
 * @template T
 * @param {(value: T) => Promise<unknown>} send
 * @param {(value: T) => void} show
 */
export function liveValue(send, show) {
  /** @type {T | undefined} */ let known;
  /** @type {T | undefined} */ let unsent;
  let isSending = false;
  let settleTimer = 0;

  return {
    /** @param {T} value What the daemon has. */
    set(value) {
      const isNew = JSON.stringify(value) !== JSON.stringify(known);
      known = value;
      if (isNew && !isSending && settleTimer === 0) show(value);
    },

    /** @param {T} value What the user wants. */
    async change(value) {
      show(value);
      unsent = value;
      if (isSending) return;
      clearTimeout(settleTimer);
      isSending = true;
      while (unsent !== undefined) {
        value = unsent;
        unsent = undefined;
        await send(value);
      }
      isSending = false;
      settleTimer = setTimeout(() => {
        settleTimer = 0;
        if (known !== undefined && JSON.stringify(known) !== JSON.stringify(value)) show(known);
      }, SETTLE_MILLISECONDS);
    },
  };
}
