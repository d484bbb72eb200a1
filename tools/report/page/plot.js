// plot.js: live registers along the program.
/* global byId, element, shape, fill, placeLink, choosePlace */
/* exported showPlot, markInPlot, peakOf */
'use strict';

const PLOT = {height: 116, left: 30, top: 8, bottom: 6};
const BANKS = [{key: 'vgprs', style: 'vgpr', name: 'VGPRs'}, {key: 'sgprs', style: 'sgpr', name: 'SGPRs'}];

function peakOf(points, key) {
  return points.reduce((best, point, at) => (point[key] > points[best][key] ? at : best), 0);
}

function plotScales(points, width) {
  const most = Math.max(8, ...BANKS.map(bank => points[peakOf(points, bank.key)][bank.key]));
  const step = 2 ** Math.ceil(Math.log2(most / 4));
  const ceiling = Math.ceil(most / step) * step;

  return {
    ticks: Array.from({length: ceiling / step + 1}, (_, i) => i * step),
    x: at => PLOT.left + (width - PLOT.left) * at / points.length,
    y: count => PLOT.top + (PLOT.height - PLOT.top - PLOT.bottom) * (1 - count / ceiling),
    at: x => Math.max(0, Math.floor((x - PLOT.left) / (width - PLOT.left) * points.length)),
  };
}

function level(scales, width, count, className, label) {
  const y = scales.y(count);
  const where = className ? {x: width - 2, y: y + 12} : {x: PLOT.left - 4, y: y + 4};

  return shape('g', {}, [shape('line', {class: className, x1: PLOT.left, x2: width, y1: y, y2: y}),
    shape('text', Object.assign(where, {'text-anchor': 'end'}), [label])]);
}

function curve(points, scales, bank) {
  const peak = peakOf(points, bank.key);
  const steps = points.map((point, at) => `V${scales.y(point[bank.key])}H${scales.x(at + 1)}`);

  return shape('g', {class: bank.style}, [
    shape('path', {d: `M${PLOT.left},${scales.y(0)}${steps.join('')}`}),
    shape('circle', {cx: scales.x(peak + 0.5), cy: scales.y(points[peak][bank.key]), r: 3.5}),
  ]);
}

function showPlot(view) {
  const {pressure: points, excess, vgprs, next_waves: waves} = view.shader;
  const width = byId('plot').clientWidth;

  view.plot = null;
  if (!points.length) {
    fill(byId('plot'), ['The compile began after registers were assigned.']);
    fill(byId('peaks'), []);
    return;
  }
  const scales = plotScales(points, width);
  const goal = vgprs - excess.vgprs;
  view.plot = {scales, chosen: shape('g', {})};
  const svg = shape('svg', {width, height: PLOT.height, role: 'img', 'aria-label': 'Live registers'}, [
    view.plot.chosen,
    ...scales.ticks.map(count => level(scales, width, count, '', String(count))),
    ...(excess.vgprs ? [level(scales, width, goal, 'goal', `${goal} VGPRs for ${waves} waves`)] : []),
    ...BANKS.map(bank => curve(points, scales, bank)),
  ]);
  svg.onclick = event => {
    const at = scales.at(event.clientX - svg.getBoundingClientRect().left);
    choosePlace(view, points[Math.min(at, points.length - 1)].place);
  };
  fill(byId('plot'), [svg]);
  fill(byId('peaks'), BANKS.map(bank => {
    const peak = points[peakOf(points, bank.key)];
    return element('span', bank.style, element('b', '', `Peak: ${peak[bank.key]} ${bank.name}`), ' ',
      placeLink(view, peak.place));
  }));
}

function markInPlot(view, place) {
  if (!view.plot) return;
  const {scales, chosen} = view.plot;
  const width = Math.max(1, scales.x(1) - scales.x(0));

  fill(chosen, view.shader.pressure.flatMap((point, at) =>
    (point.place === place ? [shape('rect', {x: scales.x(at), y: 0, width, height: PLOT.height})] : [])));
}
