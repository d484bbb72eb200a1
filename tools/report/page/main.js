// main.js: shows one of the report's shaders. report.c writes the data.
/* global byId, element, fill, findBlocks, showSummary, showPlot, showListings, showGraph, showPasses,
          choosePlace, peakOf */
'use strict';

function showShader(shader) {
  const view = {shader, blocks: findBlocks(shader.code), lines: new Map(), chosen: []};

  showSummary(view);
  showListings(view);
  showGraph(view);
  showPasses(view);
  showPlot(view);
  if (shader.pressure.length) choosePlace(view, shader.pressure[peakOf(shader.pressure, 'vgprs')].place);
  window.onresize = () => {
    fill(byId('plot'), []);
    showPlot(view);
  };
}

function start() {
  const shaders = JSON.parse(byId('data').textContent), chooser = byId('shaders');

  fill(chooser, shaders.map(shader => element('option', '', `${shader.entry} (${shader.stage})`)));
  chooser.hidden = shaders.length < 2;
  chooser.onchange = () => showShader(shaders[chooser.selectedIndex]);
  showShader(shaders[0]);
}

start();
