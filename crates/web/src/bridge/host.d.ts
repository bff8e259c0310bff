// What the scripts of the bridge share. `mod.rs` fills in `config` and `post`, and `core.js` the rest.

type PropertyValue = boolean | number | string;
type Need = 'spectrum' | 'nowPlaying' | 'pointer';

interface Track {
  /** 0 is stopped, 1 is playing and 2 is paused. */
  state: number;
  title: string;
  artist: string;
  albumTitle: string;
  albumArtist: string;
  genres: string;
  position: number;
  rate: number;
  duration: number;
  /** A PNG in base 64, or nothing. */
  cover: string;
  colors: string[];
}

interface Topics {
  gain: number;
  fps: number;
  /** For each property that names a folder, the time at which each of its files last changed. */
  directories: Record<string, Record<string, number>>;
  properties: Record<string, PropertyValue>;
  track: Track;
  spectrum: number[];
  system: object;
  paused: boolean;
}

interface Host {
  config: {
    origin: string;
    language: string;
    properties: Record<
      string,
      { type?: string; mode?: string; options?: { label: string; value: PropertyValue }[] } | null
    >;
    supportsAudio: boolean;
    lively: {
      properties: Record<string, { type: string | null; folder: string | null; files: string[] }>;
      wantsAudio: boolean;
      wantsTrack: boolean;
      wantsPause: boolean;
    };
  };
  post(json: string): void;
  /** Tells the helper, once, that the page has a use for something. */
  need(need: Need): void;
  latest: Partial<Topics>;
  /** Calls a listener with each new value of a topic, and the one before it. */
  on<Name extends keyof Topics>(name: Name, listener: (value: Topics[Name], old?: Topics[Name]) => void): void;
  /** Calls a function of the page's, if it is one. An error in it is reported, and stops nothing else. */
  call(callback: unknown, self: unknown, ...values: unknown[]): void;
  /** Lets `before` see the arguments of a method or a setter, and replace them. */
  intercept(target: object, name: string, before: (self: any, values: any[]) => void): void;
  /** Does the same for a global constructor. `after` gets what it has made. */
  interceptNew(name: string, before: (values: any[]) => void, after?: (made: any) => void): void;
  /** Calls a listener with 128 bands about 30 times a second, while the page runs. */
  listenToSpectrum(listener: (bands: number[]) => void): void;
}

declare const host: Host;

/** Pages assign and read many globals that no browser knows. */
interface Window {
  [name: string]: any;
}
