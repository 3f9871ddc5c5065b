// Pages are built from elements and text nodes only, so no value can become markup.

const HANDLERS = ["onclick", "oninput", "onsubmit", "onkeydown"];

/** An HTML element. Attributes and children that are null or false are left out. */
export const h = (tag, ...content) => fill(document.createElement(tag), content);

export const svg = (tag, ...content) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), content);

function fill(element, content) {
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) {
      element[name] = value;
    } else if (name === "style") {
      // The Content-Security-Policy forbids the attribute, but not the property.
      Object.assign(element.style, value);
    } else if (isShown(value)) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.append(...nodes(content));
  return element;
}

const isShown = (value) => value != null && value !== false;

const nodes = (content) =>
  [content]
    .flat(Infinity)
    .filter(isShown)
    .map((item) => (item instanceof Node ? item : new Text(item)));

/** The text, with each match of the pattern turned into an element. */
export function markUp(text, pattern, toElement) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    parts.push(text.slice(end, match.index), toElement(match));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

/** Changes an element's children in place, so that a refresh keeps the focus, the scrolling and what was typed. */
export function patch(parent, content) {
  const wanted = nodes(content);
  const present = [...parent.childNodes];
  wanted.forEach((node, index) => (index < present.length ? patchNode(present[index], node) : parent.append(node)));
  present.slice(wanted.length).forEach((node) => node.remove());
}

function patchNode(node, wanted) {
  if (node.nodeName !== wanted.nodeName || node.id !== wanted.id) {
    node.replaceWith(wanted);
  } else if (node instanceof Element) {
    patchAttributes(node, wanted);
    patch(node, [...wanted.childNodes]);
  } else if (node.data !== wanted.data) {
    node.data = wanted.data;
  }
}

function patchAttributes(element, wanted) {
  for (const name of new Set([...element.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    // Whether a <details> is open is the user's choice.
    if (name === "open" || value === element.getAttribute(name)) {
      continue;
    }
    if (value === null) {
      element.removeAttribute(name);
    } else if (name === "style") {
      element.style.cssText = value;
    } else {
      element.setAttribute(name, value);
    }
  }
  HANDLERS.forEach((name) => (element[name] = wanted[name]));
}
