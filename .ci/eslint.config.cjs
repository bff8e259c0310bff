const { configs } = require('@eslint/js');
const { browser } = require('globals');

const globals = (names) => Object.fromEntries(names.split(' ').map((name) => [name, 'readonly']));

module.exports = [
  configs.recommended,
  { files: ['src/**/*.js', 'scripts/*.js'], languageOptions: { globals: browser } },
  { files: ['crates/web/**/*.js'], languageOptions: { globals: { ...browser, ...globals('host') } } },
  // The modules that scripts import use the globals that vectors.js sets.
  { files: ['**/WE*.js'], languageOptions: { globals: globals('Vec2 Vec3') } },
  { files: ['**/gnome/**/*.js'], languageOptions: { globals: globals('global') } },
  {
    files: ['**/plasma/*.js'],
    languageOptions: {
      // Qt's engine knows nothing later.
      ecmaVersion: 2020,
      sourceType: 'script',
      globals: {
        ...globals('KWin QTimer callDBus settings workspace'),
        ...globals('command currentActivity desktops desktopsForActivity print screenGeometry'),
      },
    },
  },
];
