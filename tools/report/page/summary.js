// summary.js: the figures, the occupancy and the remarks.
/* global byId, element, fill, tag, counted, placeLink */
/* exported showSummary */
'use strict';

const FIGURES = {
  instructions: 'instructions', valu: 'VALU', salu: 'SALU', vmem: 'VMEM', smem: 'SMEM', lds: 'LDS',
  exports: 'exports', branches: 'branches', waits: 'waits', nops: 'nops', code_bytes: 'code bytes',
  scratch_bytes: 'scratch bytes', spilled_vgprs: 'spilled VGPRs', spilled_sgprs: 'spilled SGPRs',
};
const RESOURCES = {vgprs: 'VGPRs', sgprs: 'SGPRs', lds_bytes: 'bytes of LDS'};

// What was spilled would take the place of the first registers to go.
function mustGo(shader, key) {
  const excess = shader.excess[key];
  if (!excess || !shader[`spilled_${key}`]) return excess;
  return shader.pressure.reduce((most, point) => Math.max(most, point[key]), shader[key]) -
    (shader[key] - excess);
}

function verdict(shader) {
  const waves = `${shader.waves_per_simd} of ${shader.max_waves} waves per SIMD`;
  const limits = Object.keys(RESOURCES).filter(key => shader.excess[key]);
  const cuts = limits.map(key => `${mustGo(shader, key)} ${RESOURCES[key]}`).join(' and ');

  if (limits.length) return `${waves}. For ${shader.next_waves}, ${cuts} must go.`;
  if (shader.limiter === 'none') return `${waves}. Nothing limits it.`;
  return `${waves}. The size of the workgroup limits it, since only whole ones are resident.`;
}

function showOccupancy(shader) {
  const row = (cell, className, texts) =>
    element('tr', className, ...texts.map(text => element(cell, '', String(text))));

  fill(byId('waves'), Array.from({length: shader.max_waves},
    (_, wave) => element('span', wave < shader.waves_per_simd ? 'resident' : '')));
  fill(byId('verdict'), [verdict(shader)]);
  fill(byId('resources'), [
    row('th', '', ['', 'in use', 'must go']),
    ...Object.entries(RESOURCES).map(([key, name]) =>
      row('td', shader.excess[key] ? 'limits' : '', [name, shader[key], mustGo(shader, key) || '–'])),
  ]);
}

function showSummary(view) {
  const shader = view.shader;

  document.title = `${shader.file} – gcnc report`;
  fill(byId('title'), [shader.file]);
  fill(byId('subtitle'), [`${shader.entry} · ${shader.stage} · ${shader.target} · ` +
                          `waves of ${counted(shader.wave_size, 'lane')} · gcnc ${shader.version}`]);
  fill(byId('figures'), Object.entries(FIGURES).map(([key, name]) =>
    element('div', '', element('dt', '', name), element('dd', '', String(shader[key])))));
  showOccupancy(shader);
  byId('remarks-section').hidden = !shader.remarks.length;
  fill(byId('remarks'), shader.remarks.map(remark =>
    element('li', '', tag(remark.kind), placeLink(view, remark.place), ' ', remark.message)));
}
