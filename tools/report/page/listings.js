// listings.js: the source beside the ISA, and the choice that links them.
// A place is a file and a line in one number, as in support/origin.h. File 0 is the SPIR-V module.
/* global byId, element, button, fill, tag, reveal, markInPlot */
/* exported showListings, placeLink, choosePlace, chooseRows */
'use strict';

const LINES_PER_FILE = 2 ** 22;
const MARKS = ['divergent', 'waterfall', 'spill', 'reload', 'wait'];

function fileOf(place) {
  return Math.floor(place / LINES_PER_FILE);
}

function placeLink(view, place) {
  if (!place) return '';
  const file = view.shader.sources[fileOf(place) - 1];
  const name = file ? `${file.name.split('/').pop()}:${place % LINES_PER_FILE}` : `word ${place}`;
  return button('', name, () => choosePlace(view, place));
}

function highlight(view, pane, nodes, scrolls) {
  for (const node of nodes) node.classList.add('chosen');
  view.chosen = view.chosen.concat(nodes);
  if (nodes.length && scrolls) reveal(byId(pane), nodes[0]);
}

// The pane that was clicked stays where it is.
function choose(view, places, insts, clicked) {
  for (const node of view.chosen) node.classList.remove('chosen');
  view.chosen = [];
  highlight(view, 'source', places.map(place => view.lines.get(place)).filter(Boolean), clicked !== 'source');
  highlight(view, 'code', insts.map(inst => inst.node), clicked !== 'code');
  highlight(view, 'graph', insts.map(inst => inst.block.node), clicked !== 'graph');
  markInPlot(view, places.length === 1 ? places[0] : -1);
}

function choosePlace(view, place, clicked) {
  if (place) choose(view, [place], view.shader.code.filter(inst => inst.place === place), clicked);
}

function chooseRows(view, insts, clicked = 'graph') {
  choose(view, [...new Set(insts.map(inst => inst.place))], insts, clicked);
}

// The text at each place. The disassembler ends an instruction with its offset in bytes.
function sourceTexts(shader) {
  const texts = new Map();

  for (const line of shader.spirv.split('\n')) {
    const match = /; 0x([0-9a-f]+)$/.exec(line);
    if (match) texts.set(parseInt(match[1], 16) / 4, line.slice(0, match.index).trimEnd());
  }
  shader.sources.forEach((file, index) => {
    const first = file.lines.findIndex(Boolean);
    for (let at = first; at >= 0 && at < file.lines.length; at++)
      texts.set((index + 1) * LINES_PER_FILE + at + 1, file.lines[at]);
  });
  return texts;
}

function costsByPlace(shader) {
  const costs = new Map();
  const at = place => costs.get(place) ||
    costs.set(place, {instructions: 0, vgprs: 0, marks: new Set()}).get(place);

  for (const inst of shader.code) {
    at(inst.place).instructions++;
    if (inst.mark && inst.mark !== 'wait') at(inst.place).marks.add(inst.mark);
  }
  for (const point of shader.pressure) at(point.place).vgprs = Math.max(at(point.place).vgprs, point.vgprs);
  for (const remark of shader.remarks) at(remark.place);
  costs.delete(0);
  return costs;
}

function sourceRow(view, place, text, cost) {
  const numbers = [cost && cost.instructions, cost && cost.vgprs, place % LINES_PER_FILE];
  const gutter = numbers.map((number, i) => String(number || '').padStart(i < 2 ? 4 : 6)).join('');
  const row = element('div', cost ? 'linked' : '', element('span', 'gutter', `${gutter}  `), text,
    ...Array.from(cost ? cost.marks : [], tag));

  if (cost) row.onclick = () => choosePlace(view, place, 'source');
  view.lines.set(place, row);
  return row;
}

function showSource(view) {
  const texts = sourceTexts(view.shader), costs = costsByPlace(view.shader);
  const places = [...new Set([...texts.keys(), ...costs.keys()])].sort((a, b) => a - b);
  const heading = file => element('div', 'heading', file ? view.shader.sources[file - 1].name :
    'SPIR-V, by word. A module made with -g would show its source.');

  fill(byId('source'), places.flatMap((place, at) => [
    ...(at && fileOf(places[at - 1]) === fileOf(place) ? [] : [heading(fileOf(place))]),
    sourceRow(view, place, texts.get(place) || '', costs.get(place)),
  ]));
}

function codeRow(view, inst) {
  const line = String(inst.place % LINES_PER_FILE || '').padStart(6);
  const target = inst.target !== undefined && inst.block.taken;

  inst.node = element('div', inst.mark ? `linked marked ${inst.mark}` : 'linked',
    element('span', 'gutter', `${inst.offset.toString(16).padStart(4, '0')}${line}  `),
    target ? inst.text.replace(/\S+$/, `B${target.index}`) : inst.text,
    ...(inst.mark ? [tag(inst.mark)] : []));
  inst.node.onclick = () => choosePlace(view, inst.place, 'code');
  return inst.node;
}

// Each click goes on to the next instruction that has the mark.
function markButton(view, mark) {
  const insts = view.shader.code.filter(inst => inst.mark === mark);
  let next = 0;

  return insts.length ? [button(`tag ${mark}`, `${insts.length} ${mark}`,
    () => chooseRows(view, [insts[next++ % insts.length]], ''))] : [];
}

function showListings(view) {
  showSource(view);
  fill(byId('code'), view.blocks.flatMap(block =>
    [element('div', 'heading', `B${block.index}:`), ...block.insts.map(inst => codeRow(view, inst))]));
  fill(byId('marks'), MARKS.flatMap(mark => markButton(view, mark)));
}
