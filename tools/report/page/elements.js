// elements.js: the only way in which anything enters the page. Strings become text, never markup.
/* exported byId, element, shape, button, fill, tag, reveal, counted */
'use strict';

function byId(id) {
  return document.getElementById(id);
}

function fill(parent, children) {
  parent.textContent = '';
  for (const child of children) parent.append(child);
  return parent;
}

function element(name, className, ...children) {
  const made = fill(document.createElement(name), children);
  if (className) made.className = className;
  return made;
}

function shape(name, attributes, children = []) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return fill(made, children);
}

function button(className, label, action) {
  return Object.assign(element('button', className, label), {onclick: action});
}

function tag(kind) {
  return element('span', `tag ${kind}`, kind);
}

// Scrolls a pane, and not the page.
function reveal(pane, target) {
  const top = target.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  if (top < 0 || top > pane.clientHeight - 40) pane.scrollTop += top - pane.clientHeight / 3;
}

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
