// Plays PixiJS configs in @pixi/particle-emitter and in sparkreel, and compares the live count and
// the mean and spread of position, size and alpha. They must agree within 5%, or within four
// standard errors.   usage: pixi-oracle.mjs SPARKREEL SCRATCH [FOLDER OF MORE CONFIGS]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const require = createRequire(import.meta.url);
const { BaseTexture, Texture } = require('@pixi/core');
const { Container } = require('@pixi/display');
const { Emitter, upgradeConfig } = require('@pixi/particle-emitter');
const [sparkreel, scratch, samples] = process.argv.slice(2);

// No usual interval divides these times, so no birth or death falls on one.
const FPS = 8.13;
const FRAMES = [1, 2, 3, 5, 7, 13, 22, 36];
const STEPS_A_FRAME = 80;
const GLOW_WIDTH = 32;

let state = 1;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;

const list = (...stops) => ({ list: stops.map(([time, value]) => ({ time, value })) });
const base = { lifetime: { min: 0.5, max: 1.5 }, frequency: 0.004 };
const modern = (top, behaviors) => ({
  ...base,
  ...top,
  behaviors: Object.entries(behaviors).map(([type, config]) => ({ type, config })),
});
const ease = [{ s: 0, cp: 0.6, e: 0.7 }, { s: 0.7, cp: 0.8, e: 1 }];
const own = {
  'flat ring': {
    ...base, ease, spawnChance: 0.6, spawnType: 'ring',
    spawnCircle: { x: 30, y: -20, r: 90, minR: 20 },
    startRotation: { min: 80, max: 100 },
    speed: { start: 300, end: 20, minimumSpeedMultiplier: 0.3 },
    scale: { start: 0.2, end: 2, minimumScaleMultiplier: 2 },
    alpha: { start: 1, end: 0 },
  },
  'flat lists': {
    ...base, spawnType: 'polygonalChain', minimumSpeedMultiplier: 0.5, minimumScaleMultiplier: 0.5,
    spawnPolygon: [[{ x: 0, y: 0 }, { x: 200, y: 0 }], [{ x: 0, y: 90 }, { x: 0, y: 140 }]],
    startRotation: { min: 10, max: 40 },
    speed: list([0, 50], [0.3, 400], [1, 100]),
    scale: { ...list([0, 1], [0.2, 3], [0.6, 0.5]), isStepped: true },
    alpha: { ...list([0, 0], [0.1, 1], [1, 0.2]), ease },
  },
  'flat top speed': {
    ...base, maxParticles: 120, maxSpeed: 250, acceleration: { x: 200, y: 900 },
    spawnType: 'circle', spawnCircle: { x: 0, y: 0, r: 60 },
    startRotation: { min: 200, max: 300 }, speed: { start: 400, end: 0 },
  },
  'flat path': {
    ...base, extraData: { path: 'cos(x/30) * 40 + pow(x, 2) / 500' },
    startRotation: { min: 20, max: 30 }, speed: { start: 200, end: 100 },
  },
  'fan': modern({ frequency: 0.1, emitterLifetime: 0.5, particlesPerWave: 5 }, {
    spawnBurst: { start: 30, spacing: 20, distance: 0 },
    moveSpeedStatic: { min: 100, max: 200 },
  }),
  'fan at a distance': modern({ frequency: 0.05, particlesPerWave: 6, maxParticles: 70 }, {
    spawnBurst: { start: -20, spacing: 25, distance: 80 },
    rotationStatic: { min: 90, max: 90 },
    moveSpeedStatic: { min: 50, max: 100 },
    scaleStatic: { min: 0.5, max: 2 },
  }),
  'random burst': modern({ frequency: 0.3, emitterLifetime: 1, particlesPerWave: 80, spawnChance: 0.5 }, {
    spawnBurst: { start: 0, spacing: 0, distance: 50 },
    moveAcceleration: { minStart: 50, maxStart: 150, accel: { x: 0, y: 300 }, rotate: true },
    alphaStatic: { alpha: 0.4 },
  }),
};

const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const texture = (width) => new Texture(new BaseTexture(null, { width, height: width }));
const pngTexture = (file) => texture(fs.readFileSync(file).readUInt32BE(16));

// The config as the emitter takes it, with textures of the right widths in place of names.
function forEmitter({ file, textures }) {
  const folder = path.dirname(file);
  const named = (name) => {
    if (fs.existsSync(path.join(folder, name))) return pngTexture(path.join(folder, name));
    const atlases = fs.readdirSync(folder, { recursive: true }).filter((n) => n.endsWith('.json'));
    const frames = atlases.map((atlas) => readJson(path.join(folder, atlas)).frames?.[name]);
    return texture(frames.find(Boolean).sourceSize.w);
  };
  const revive = (key, value) => (key === 'textures' ? value.map(named) : value);
  const config = JSON.parse(fs.readFileSync(file, 'utf8'), revive);
  const art = textures.length ? textures.map(pngTexture) : [texture(GLOW_WIDTH)];
  if (config.behaviors?.every(({ type }) => !/^(texture|animated)/.test(type))) {
    config.behaviors.push({ type: 'textureRandom', config: { textures: art } });
  }
  return upgradeConfig(config, art);
}

// Each of these two gives, for each of FRAMES, a list of [x, y, size, alpha].
function playEmitter(config) {
  const stage = new Container();
  const emitter = new Emitter(stage, config);
  let step = 0;
  return FRAMES.map((frame) => {
    for (; step < frame * STEPS_A_FRAME; step++) emitter.update(1 / FPS / STEPS_A_FRAME);
    return stage.children.map((p) => [p.x, p.y, p.scale.x * p.texture.orig.width, p.alpha]);
  });
}

function playScene(scene, seed) {
  const flags = ['--fps', FPS, '--duration', (FRAMES.at(-1) + 1) / FPS, '--seed', seed];
  const args = ['trace', scene, ...flags, '--set', 'layer.particles.position=[0,0]'];
  const text = execFileSync(sparkreel, args, { encoding: 'utf8', maxBuffer: 1 << 28 });
  const [header, ...rows] = text.trim().split('\n').map((line) => line.split(','));
  const columns = ['x', 'y', 'size', 'a'].map((name) => header.indexOf(name));
  return FRAMES.map((frame) =>
    rows.filter((row) => +row[0] === frame).map((row) => columns.map((column) => +row[column])));
}

// The mean and the standard deviation, each with its standard error.
function moments(values) {
  const n = values.length;
  const mean = values.reduce((sum, value) => sum + value, 0) / n;
  const central = (power) => values.reduce((sum, value) => sum + (value - mean) ** power, 0) / n;
  const spread = Math.sqrt(central(2));
  const wobble = Math.sqrt(Math.max(central(4) - spread ** 4, 0) / n);
  return {
    mean: { value: mean, error: spread / Math.sqrt(n) },
    spread: { value: spread, error: spread ? wobble / (2 * spread) : 0 },
  };
}

function figures(runs, index) {
  const found = { count: moments(runs.map((run) => run[index].length)).mean };
  const particles = runs.flatMap((run) => run[index]);
  if (particles.length < 30) return found;
  ['x', 'y', 'size', 'alpha'].forEach((name, column) => {
    const { mean, spread } = moments(particles.map((particle) => particle[column]));
    Object.assign(found, { [`mean ${name}`]: mean, [`spread of ${name}`]: spread });
  });
  return found;
}

function compare(effect) {
  const scene = path.join(scratch, 'scene.toml');
  const textures = effect.textures.flatMap((file) => ['--texture', file]);
  execFileSync(sparkreel, ['import', effect.file, '-o', scene, '--quiet', ...textures]);
  const [config, theirs, ours] = [forEmitter(effect), [], []];
  const most = () => Math.max(...theirs[0].map((particles) => particles.length));
  while (theirs.length < 6 || (theirs.length < 40 && theirs.length * most() < 3000)) {
    theirs.push(playEmitter(config));
    ours.push(playScene(scene, ours.length));
  }
  const tally = { 'within 5%': 0, 'within sampling error': 0, apart: 0 };
  FRAMES.forEach((frame, index) => {
    const got = figures(ours, index);
    for (const [name, wanted] of Object.entries(figures(theirs, index))) {
      if (!got[name]) continue;
      const gap = Math.abs(got[name].value - wanted.value);
      // The thousandth is for a figure that is zero but for rounding.
      if (gap <= 0.05 * Math.abs(wanted.value) + 0.001) tally['within 5%']++;
      else if (gap <= 4 * Math.hypot(got[name].error, wanted.error)) tally['within sampling error']++;
      else {
        tally.apart++;
        console.log(`  frame ${frame}: ${name} is ${got[name].value}, and ${wanted.value} in PixiJS`);
      }
    }
  });
  const summary = Object.entries(tally).map(([name, count]) => `${count} ${name}`).join(', ');
  console.log(`${path.basename(effect.file)}: ${summary}`);
  return tally.apart === 0 && tally['within 5%'] > FRAMES.length;
}

const effects = Object.entries(own).map(([name, config]) => {
  const file = path.join(scratch, `${name}.json`);
  fs.writeFileSync(file, JSON.stringify(config));
  return { file, textures: [] };
});
for (const name of samples ? fs.readdirSync(samples).filter((name) => name.endsWith('.json')) : []) {
  const file = path.join(samples, name);
  // A flat config names no textures. These two differ in width.
  const given = readJson(file).behaviors ? [] : ['particle.png', 'Fire.png'];
  effects.push({ file, textures: given.map((image) => path.join(samples, image)) });
}
process.exit(effects.map(compare).every(Boolean) ? 0 : 1);
