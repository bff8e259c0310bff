const { configs } = require('@eslint/js');

module.exports = [
  configs.recommended,
  // The modules that scripts import use the globals that vectors.js sets.
  { files: ['**/WE*.js'], languageOptions: { globals: { Vec2: 'readonly', Vec3: 'readonly' } } },
];
