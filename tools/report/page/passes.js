// passes.js: the dump after each pass, with what the pass changed.
/* global byId, element, button, fill, reveal */
/* exported showPasses */
'use strict';

const MOST_EDITS = 2000;
const CONTEXT_LINES = 2;

// Dumps number their values and blocks afresh, which is no change.
function gist(line) {
  return line.replace(/%\d+/g, '%').replace(/\bb\d+\b/g, 'b').replace(/\s+;.*/, '').trim();
}

// One step of Myers' search: where a path comes from to reach diagonal k with one more edit.
function previousDiagonal(furthest, edits, k) {
  const middle = (furthest.length - 1) / 2;
  return k === -edits || (k !== edits && furthest[middle + k - 1] < furthest[middle + k + 1]) ? k + 1 : k - 1;
}

function markPath(history, k, removed, added) {
  for (let edits = history.length - 1; edits > 0; edits--) {
    const before = history[edits - 1], from = previousDiagonal(before, edits, k);
    const x = before[edits - 1 + from];
    if (from > k) added[x - from] = true;
    else removed[x] = true;
    k = from;
  }
}

// Marks the fewest lines, or returns false if they are very many.
function markShortestEdit(old, now, removed, added) {
  const history = [];

  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const before = history[edits - 1], furthest = new Int32Array(2 * edits + 1);
    history.push(furthest);
    for (let k = -edits; k <= edits; k += 2) {
      const from = edits ? previousDiagonal(before, edits, k) : 0;
      let x = edits ? before[edits - 1 + from] + (from < k) : 0;
      while (x < old.length && old[x] === now[x - k]) x++;
      furthest[edits + k] = x;
      if (x >= old.length && x - k >= now.length) {
        markPath(history, k, removed, added);
        return true;
      }
    }
  }
  return false;
}

// Marks those of `lines` that `others` has too few of, wherever they stand.
function markSurplus(lines, others, marks) {
  const left = new Map();

  for (const line of others) left.set(line, (left.get(line) || 0) + 1);
  lines.forEach((line, at) => {
    marks[at] = !left.get(line);
    left.set(line, Math.max(0, (left.get(line) || 0) - 1));
  });
}

function compareDumps(oldText, newText) {
  const old = oldText.trimEnd().split('\n'), now = newText.trimEnd().split('\n');
  const oldGist = old.map(gist), nowGist = now.map(gist), removed = [], added = [], rows = [];

  if (!markShortestEdit(oldGist, nowGist, removed, added)) {
    markSurplus(oldGist, nowGist, removed);
    markSurplus(nowGist, oldGist, added);
  }
  for (let x = 0, y = 0; x < old.length || y < now.length;) {
    if (removed[x]) rows.push({change: 'removed', text: `- ${old[x++]}`});
    else if (added[y]) rows.push({change: 'added', text: `+ ${now[y++]}`});
    else {
      rows.push({change: '', text: `  ${now[y++]}`});
      x++;
    }
  }
  return rows;
}

function onlyChanges(rows) {
  const isNear = at => rows.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1)
    .some(row => row.change);

  return rows.flatMap((row, at) => {
    if (isNear(at)) return [row];
    return !at || isNear(at - 1) ? [{change: 'heading', text: '…'}] : [];
  });
}

function dumpRows(pass, before) {
  if (pass.too_large)
    return [{change: '', text: `Too large for this page. gcnc -print-after=${pass.name} shows it.`}];
  // The first dump of either IR has nothing to be compared with.
  const isFirst = !before || before.dump.split(' ', 1)[0] !== pass.dump.split(' ', 1)[0];
  const rows = compareDumps(isFirst ? pass.dump : before.dump, pass.dump);
  return byId('only-changes').checked && !isFirst ? onlyChanges(rows) : rows;
}

function showPasses(view) {
  const passes = view.shader.passes;
  const show = index => {
    const rows = dumpRows(passes[index], passes.slice(0, index).filter(pass => pass.dump).pop());
    const pane = fill(byId('dump'), rows.map(row => element('div', row.change, row.text)));
    buttons.forEach((other, at) => other.classList.toggle('chosen', at === index));
    byId('only-changes').onchange = () => show(index);
    pane.scrollTop = 0;
    if (pane.querySelector('.added, .removed')) reveal(pane, pane.querySelector('.added, .removed'));
  };
  const buttons = passes.map((pass, index) => Object.assign(button('', pass.name, () => show(index)),
    pass.dump || pass.too_large ? {} : {disabled: true, title: 'It changed nothing.'}));

  fill(byId('passes'), buttons);
  fill(byId('dump'), []);
  if (passes.length) show(0);
}
