// Adds wallpapers: files that are dropped or chosen, and folders to watch.

import { MAX_UPLOAD_GIB, call, upload } from './api.js';
import { button, element, iconButton, lineForm, render, setText } from './dom.js';
import { icon } from './icons.js';
import { state, watch } from './store.js';
import { showError, showNotice } from './toasts.js';
import { counted, sentence } from './words.js';

const fileInput = element('input', { type: 'file', multiple: true, hidden: true });
fileInput.addEventListener('change', () => {
  addFiles([...(fileInput.files ?? [])]);
  fileInput.value = '';
});

export function chooseFiles() {
  fileInput.click();
}

const uploads = element('ul', { class: 'rows', 'aria-label': 'Uploads' });
const folders = element('ul', { class: 'rows', 'aria-label': 'Watched folders' });
const folderForm = lineForm(
  { label: 'Path of a folder', placeholder: '~/Pictures/Wallpapers', action: 'Watch folder' },
  (path) => call('addFolder', { path }),
);

export const addView = element(
  'section',
  { id: 'add-view', class: 'view stack', 'aria-label': 'Add' },
  element('h2', {}, 'Add files'),
  element(
    'div',
    { class: 'drop-zone' },
    icon('upload'),
    element('strong', {}, 'Drop files anywhere on this page'),
    element(
      'p',
      {},
      `Pictures, videos, shaders, packages, or a zip file of a scene, of up to ${MAX_UPLOAD_GIB} GiB each.`,
    ),
    button('Choose files…', chooseFiles, { class: 'primary' }),
    fileInput,
  ),
  uploads,
  element('h2', {}, 'Watch a folder'),
  element(
    'p',
    { class: 'muted' },
    'Its wallpapers stay where they are, and new ones appear by themselves. Steam’s Workshop is found without this.',
  ),
  folderForm,
  folders,
);

watch(['folders'], () => {
  const rows = state.folders.map(({ path, editable }, index) => {
    const stop = () => {
      call('removeFolder', { path });
      folderForm.querySelector('input')?.focus();
    };
    const origin = element('small', {}, index === 0 ? 'Added files go here' : 'From the config');
    const end = editable && iconButton('close', `Stop watching ${path}`, stop);
    return element('li', {}, icon('folder'), element('span', { class: 'grow' }, path, !editable && origin), end);
  });
  render(folders, ...rows);
});

/** Lets files be dropped anywhere on the page. */
export function acceptDrops() {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes('Files');
  addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add('dropping');
  });
  addEventListener('dragleave', (event) => event.relatedTarget ?? document.body.classList.remove('dropping'));
  addEventListener('drop', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove('dropping');
    const items = [...(event.dataTransfer?.items ?? [])];
    const isFolder = (/** @type {DataTransferItem} */ item) => item.webkitGetAsEntry()?.isDirectory;
    if (items.some(isFolder)) {
      showError('Type its path under “Add” to watch it, or make a zip file of a scene.', 'A folder cannot be dropped');
    }
    addFiles(items.flatMap((item) => (isFolder(item) ? [] : (item.getAsFile() ?? []))));
  });
}

/** @param {File[]} files */
async function addFiles(files) {
  if (files.length === 0) return;
  const added = `Added ${counted(files.length, 'wallpaper')}.`;
  showNotice(`Adding ${counted(files.length, 'file')}…`, {
    label: 'Show progress',
    run: () => (location.hash = 'add'),
  });
  const failures = [];
  for (const send of files.map(prepareUpload)) failures.push(...(await send()));
  if (failures.length === 0) showNotice(added);
  else showError(failures.join('\n'), `${counted(failures.length, 'file')} could not be added`);
}

/**
 * Lists a file, and returns the function that sends it and resolves to its errors.
 * @param {File} file
 */
function prepareUpload(file) {
  const progress = element('progress', { value: 0, 'aria-label': file.name });
  const outcome = element('small', {}, 'Waiting…');
  const row = element('li', {}, element('span', { class: 'grow' }, file.name, outcome), progress);
  uploads.prepend(row);
  return async () => {
    const { ok, text } = await upload('library', {}, file, (fraction) => {
      progress.value = fraction;
      setText(outcome, fraction < 1 ? 'Copying…' : 'Checking…');
    });
    setText(outcome, ok ? `Added as “${text}”.` : sentence(text));
    progress.replaceWith(icon(ok ? 'check' : 'warning'));
    return ok ? [] : [text.includes(file.name) ? text : `${file.name}: ${text}`];
  };
}
