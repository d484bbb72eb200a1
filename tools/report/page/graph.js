// graph.js: the blocks of the machine code, in the order in which a wave runs them.
// Branches forward pass on the right, and those back to a loop's head on the left.
/* global byId, shape, fill, counted, chooseRows */
/* exported findBlocks, showGraph */
'use strict';

const GRAPH = {width: 168, height: 22, pitch: 36, lane: 8, arrow: 4};

function findBlocks(code) {
  const targets = new Set(code.map(inst => inst.target));
  const blocks = [];

  code.forEach((inst, at) => {
    const before = code[at - 1];
    if (!before || before.ends || before.target !== undefined || targets.has(inst.offset))
      blocks.push({index: blocks.length, offset: inst.offset, insts: []});
    inst.block = blocks[blocks.length - 1];
    inst.block.insts.push(inst);
  });
  const byOffset = new Map(blocks.map(block => [block.offset, block]));
  for (const block of blocks) {
    const last = block.insts[block.insts.length - 1];
    const parting = block.insts.find(inst => inst.mark === 'divergent' || inst.mark === 'waterfall');
    Object.assign(block, {taken: byOffset.get(last.target), fallsThrough: !last.ends,
      mark: parting ? parting.mark : ''});
  }
  return blocks;
}

// Each branch gets a lane outside those of the shorter ones that it overlaps. It leaves from the
// lower half of a block and arrives at the upper, so spans are counted in halves.
function routeBranches(blocks, goesBack) {
  const used = new Array(2 * blocks.length).fill(0);
  const length = block => Math.abs(block.taken.index - block.index);

  return blocks.filter(block => block.taken && (block.taken.index <= block.index) === goesBack)
    .sort((a, b) => length(a) - length(b))
    .map(from => {
      const ends = [2 * from.index + 1, 2 * from.taken.index];
      const first = Math.min(...ends), end = Math.max(...ends) + 1;
      const lane = 1 + used.slice(first, end).reduce((a, b) => Math.max(a, b));
      used.fill(lane, first, end);
      return {from, lane};
    });
}

function arrow(className, route, [x, y], [dx, dy]) {
  const size = GRAPH.arrow, baseX = x - 1.5 * size * dx, baseY = y - 1.5 * size * dy;
  const head = [x, y, baseX + size * dy, baseY + size * dx, baseX - size * dy, baseY - size * dx];

  return shape('g', {class: `edge ${className}`},
    [shape('path', {d: route}), shape('polygon', {points: head.join(' ')})]);
}

function branchArrow({from, lane}, side, outwards) {
  const start = from.index * GRAPH.pitch + GRAPH.height - 5, end = from.taken.index * GRAPH.pitch + 6;
  const route = `M${side},${start}H${side + outwards * (lane + 0.5) * GRAPH.lane}V${end}H${side}`;

  return arrow(outwards < 0 ? 'loop' : from.mark, route, [side, end], [-outwards, 0]);
}

function fallArrow(block) {
  const x = GRAPH.width / 2, end = (block.index + 1) * GRAPH.pitch;
  return arrow('', `M${x},${block.index * GRAPH.pitch + GRAPH.height}V${end}`, [x, end], [0, 1]);
}

function blockShape(view, block) {
  const y = block.index * GRAPH.pitch;

  block.node = shape('g', {class: `block ${block.mark}`}, [
    shape('rect', {y, width: GRAPH.width, height: GRAPH.height, rx: 4}),
    shape('text', {x: 6, y: y + 15}, [`B${block.index}: ${counted(block.insts.length, 'instruction')}`]),
  ]);
  block.node.onclick = () => chooseRows(view, block.insts);
  return block.node;
}

function showGraph(view) {
  const blocks = view.blocks, back = routeBranches(blocks, true), forward = routeBranches(blocks, false);
  const room = routes => (1 + routes.reduce((most, route) => Math.max(most, route.lane), 0)) * GRAPH.lane;
  const width = room(back) + GRAPH.width + room(forward), height = blocks.length * GRAPH.pitch;

  fill(byId('graph'), [shape('svg', {width, height, viewBox: `${-room(back)} -2 ${width} ${height}`}, [
    ...blocks.slice(0, -1).filter(block => block.fallsThrough).map(fallArrow),
    ...back.map(route => branchArrow(route, 0, -1)),
    ...forward.map(route => branchArrow(route, GRAPH.width, 1)),
    ...blocks.map(block => blockShape(view, block)),
  ])]);
}
