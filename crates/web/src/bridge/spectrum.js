// The audio spectrum. Some pages draw only from its callback, so that goes on through a silence.

const MAX_RATE = 30;
const SILENCE = Array(128).fill(0);
const [repeat, stopRepeating] = [setInterval, clearInterval];

/** @type {((bands: number[]) => void)[]} */
const listeners = [];
let timer = 0;

function schedule() {
  stopRepeating(timer);
  if (listeners.length === 0 || host.latest.paused !== false) return;
  const send = () => listeners.forEach((listener) => host.call(listener, null, [...(host.latest.spectrum ?? SILENCE)]));
  timer = repeat(send, 1000 / Math.min(host.latest.fps ?? MAX_RATE, MAX_RATE));
}

host.on('fps', schedule);
host.on('paused', schedule);
host.listenToSpectrum = (listener) => {
  if (!listeners.includes(listener)) listeners.push(listener);
  host.need('spectrum');
  schedule();
};

/** @param {(bands: number[]) => void} listener */
window.wallpaperRegisterAudioListener = (listener) => {
  if (host.config.supportsAudio) host.listenToSpectrum(listener);
};
