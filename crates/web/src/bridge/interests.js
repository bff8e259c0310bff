// Tells the helper of what it cannot see by itself: that a page listens to the pointer, or opens a socket.

const POINTER_EVENT = /^(mouse|pointer|click|dblclick)/;
const HANDLERS = Object.getOwnPropertyNames(HTMLElement.prototype).filter(
  (name) => name.startsWith('on') && POINTER_EVENT.test(name.slice(2)),
);
const CLICKABLE = ['button', 'input', 'summary', ...HANDLERS.map((name) => `[${name}]`)].join();

// Until a page needs the pointer, clicks pass through the wallpaper.
host.intercept(
  EventTarget.prototype,
  'addEventListener',
  (_, [type]) => POINTER_EVENT.test(type) && host.need('pointer'),
);
for (const target of [window, Document.prototype, HTMLElement.prototype, SVGElement.prototype]) {
  for (const name of HANDLERS) host.intercept(target, name, () => host.need('pointer'));
}

/** @param {CSSStyleSheet} sheet */
function hasHoverRule(sheet) {
  try {
    return [...sheet.cssRules].some((rule) => rule.cssText.includes(':hover'));
  } catch {
    // The rules of a sheet from another origin cannot be read.
    return false;
  }
}

host.on('properties', (_, old) => {
  if (!old && (document.querySelector(CLICKABLE) || [...document.styleSheets].some(hasHoverRule))) host.need('pointer');
});

host.interceptNew('WebSocket', ([address]) =>
  host.post(JSON.stringify({ socket: new URL(address, location.href).hostname })),
);
