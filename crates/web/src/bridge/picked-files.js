// Pages put `file:///` before the path of a picked file. No page may load that, so it is replaced with the page's origin.

const FILE_SCHEME = /\bfile:[/\\]+/gi;
const URL_ATTRIBUTES = ['src', 'href', 'poster', 'style'];

const isAffected = (/** @type {unknown} */ text) => typeof text === 'string' && text.search(FILE_SCHEME) >= 0;
const mapped = (/** @type {string} */ text) => text.replace(FILE_SCHEME, `${host.config.origin}/`);

/** @type {(index: number) => (values: any[]) => void} */
const mapArgument = (index) => (values) => {
  const text = values[index] instanceof URL ? values[index].href : values[index];
  if (isAffected(text)) values[index] = mapped(text);
};

/** @param {Node} node */
function mapNode(node) {
  if (node instanceof Text && node.parentElement instanceof HTMLStyleElement && isAffected(node.data))
    node.data = mapped(node.data);
  if (!(node instanceof Element)) return;
  for (const name of URL_ATTRIBUTES) mapAttribute(node, name);
  node.childNodes.forEach(mapNode);
}

/** @type {(element: Element, name: string) => void} */
function mapAttribute(element, name) {
  const value = element.getAttribute(name) ?? '';
  if (isAffected(value)) element.setAttribute(name, mapped(value));
}

/** @type {[object, string, number][]} */
const takers = [
  [HTMLImageElement.prototype, 'src', 0],
  [HTMLMediaElement.prototype, 'src', 0],
  [HTMLSourceElement.prototype, 'src', 0],
  [XMLHttpRequest.prototype, 'open', 1],
  [CSSStyleSheet.prototype, 'insertRule', 0],
  [window, 'fetch', 0],
];
for (const [target, name, index] of takers) host.intercept(target, name, (_, values) => mapArgument(index)(values));
host.intercept(
  Element.prototype,
  'setAttribute',
  (_, values) => URL_ATTRIBUTES.includes(values[0]) && mapArgument(1)(values),
);
host.interceptNew('Audio', mapArgument(0));
host.interceptNew('Request', mapArgument(0));
host.interceptNew('FontFace', mapArgument(1));

// Styles and markup can be set in too many ways to intercept. Watching them costs time in every frame, so that begins
// only once a property names a file.
const observer = new MutationObserver((records) => {
  for (const { target, attributeName, addedNodes } of records) {
    if (attributeName) mapAttribute(/** @type {Element} */ (target), attributeName);
    addedNodes.forEach(mapNode);
  }
});
host.on('properties', (values) => {
  const namesFile = (/** @type {string} */ key) => /^(file|directory)$/i.test(host.config.properties[key]?.type ?? '');
  if (Object.keys(values).some((key) => values[key] && namesFile(key))) {
    observer.observe(document, { subtree: true, childList: true, attributeFilter: URL_ATTRIBUTES });
  }
});
