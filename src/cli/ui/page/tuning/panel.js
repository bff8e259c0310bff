// The panel that tunes the wallpaper on show.

import { call } from '../api.js';
import { button, element, render } from '../dom.js';
import { notes } from '../notes.js';
import { namesOf, state, targets, watch } from '../store.js';
import { group, slider, toggle } from './controls.js';
import { framingGroup } from './framing.js';
import { propertiesGroup } from './properties.js';
import { adjust, adjustment, onTuned, tunedOutput } from './tuned.js';

const FACTOR = { min: 0, max: 2, step: 0.01, typedMax: 10 };
const colours = {
  brightness: slider(adjustment('Brightness', 'brightness', 1), FACTOR),
  contrast: slider(adjustment('Contrast', 'contrast', 1), FACTOR),
  saturation: slider(adjustment('Saturation', 'saturation', 1), FACTOR),
  hue: slider(adjustment('Hue', 'hue', 0), { min: -180, max: 180, step: 1, typedMax: 360, unit: 'degrees' }),
  blur: slider(adjustment('Blur', 'blur', 0), { min: 0, max: 100, step: 1, typedMax: 500, unit: 'pixels' }),
};

const speed = slider(
  { label: 'Speed', initial: 1, send: (value) => call('setSpeed', { ...onTuned(), value }) },
  { min: 0, max: 4, step: 0.05, typedMax: 100 },
);
const frameCap = slider(
  { label: 'Most frames a second', send: (value) => call('setFps', { outputs: namesOf(targets()), value }) },
  { min: 1, max: 144, step: 1, typedMax: 1000 },
);
const sound = toggle({ label: 'Sound', send: (isOn) => call('setMuted', { value: !isOn }) });
const volume = slider(
  { label: 'Volume', send: (value) => call('setVolume', { value: Math.round(value) }) },
  { min: 0, max: 100, step: 1 },
);

const [errors, findings] = [element('div', { class: 'stack' }), element('div', { class: 'stack' })];
const findingsGroup = group('How well it plays', false, findings);

export const tuningPanel = element(
  'section',
  { id: 'tuning-panel', 'aria-label': 'Tune' },
  errors,
  propertiesGroup,
  framingGroup,
  group(
    'Colour',
    false,
    ...Object.values(colours).map((control) => control.element),
    button('Reset framing and colour', () => adjust({ reset: true })),
  ),
  group('Speed and sound', false, speed.element, frameCap.element, sound.element, volume.element),
  findingsGroup,
);

watch(['status', 'chosen'], () => {
  const output = tunedOutput();
  tuningPanel.classList.toggle('empty', !output?.spec);
  if (!output || !state.status) return;
  for (const [key, control] of Object.entries(colours)) {
    control.set(output.adjustments[/** @type {keyof typeof colours} */ (key)]);
  }
  speed.set(output.speed);
  frameCap.set(output.fps);
  sound.set(!state.status.muted);
  volume.set(state.status.volume);

  const lists = notes({ ...output, errors: [] }).filter(Boolean);
  render(errors, ...notes({ errors: output.errors }));
  render(
    findings,
    ...(lists.length > 0 ? lists : [element('p', { class: 'muted' }, 'It plays fully, as its author made it.')]),
  );
  findingsGroup.classList.toggle('flagged', output.gaps.length > 0);
});
