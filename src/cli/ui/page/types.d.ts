// What `wallctl ui` sends the page. `docs/dbus.md` explains the fields that come from the daemon.

export type Value = boolean | number | string;
export type Pair = [number, number];

export interface Status {
  volume: number;
  muted: boolean;
  outputs: Output[];
  errors: string[];
}

export interface Output {
  name: string;
  description: string;
  x: number;
  y: number;
  width: number;
  height: number;
  scale: number;
  spec: string | null;
  title: string | null;
  loading: string | null;
  playlist: string | null;
  scene_size: Pair | null;
  fit: string;
  span: boolean;
  adjustments: Adjustments;
  state: 'playing' | 'still' | 'paused' | 'hidden' | 'parked' | 'stopped';
  reasons: string[];
  speed: number;
  fps: number;
  gaps: string[];
  approximated: string[];
  errors: string[];
  hints: string[];
}

export interface Adjustments {
  position: Pair;
  zoom: number;
  flip: string;
  fill: string;
  filter: string;
  brightness: number;
  contrast: number;
  saturation: number;
  hue: number;
  blur: number;
}

export interface Scene {
  spec: string;
  name: string;
  title: string;
  type: string;
  path: string | null;
  source: 'user' | 'bundled' | 'steam' | 'desktop';
  supported: boolean;
  favourite: boolean;
  removable: boolean;
}

export interface Preview {
  key: string;
  still: boolean;
  motion: boolean;
  modified: number | null;
  playability: { error: string | null; gaps: string[]; approximated: string[] } | null;
}

export interface Playlist {
  name: string;
  items: string[];
  every: number;
  shuffle: boolean;
  scheduled: boolean;
  editable: boolean;
}

export interface Folder {
  path: string;
  editable: boolean;
}

export interface Property {
  key: string;
  label: string;
  type: string;
  value: Value | null;
  default: Value | null;
  shown: boolean;
  min: number | null;
  max: number | null;
  step: number | null;
  whole: boolean | null;
  options: { label: string; value: Value }[];
}

type Options = Record<string, Value>;
type OnOutputs = { outputs: string[] };

/** The arguments of each method of `calls.rs`. */
export interface Calls {
  start: object;
  set: OnOutputs & { scene: string; options: Options };
  setPlaylist: OnOutputs & { name: string; options: Options };
  back: OnOutputs;
  next: OnOutputs;
  previous: OnOutputs;
  pause: OnOutputs;
  resume: OnOutputs & { reason: string };
  adjust: OnOutputs & { options: Options };
  setSpeed: OnOutputs & { value: number };
  setFps: OnOutputs & { value: number };
  setVolume: { value: number };
  setMuted: { value: boolean };
  setProperty: OnOutputs & { key: string; value: Value };
  resetProperty: OnOutputs & { key: string };
  setFavourite: { scene: string; value: boolean };
  savePlaylist: { name: string; items: string[]; options: Options };
  deletePlaylist: { name: string };
  addFolder: { path: string };
  removeFolder: { path: string };
  trash: { scene: string };
  setInView: { scenes: string[] };
}
