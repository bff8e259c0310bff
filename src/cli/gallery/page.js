// Filters the gallery's cards, and copies their commands.

const filter = /** @type {HTMLInputElement} */ (document.querySelector('input'));
const notice = /** @type {HTMLElement} */ (document.querySelector('[role=status]'));

filter.addEventListener('input', () => {
  for (const card of document.querySelectorAll('li')) {
    const text = [...card.querySelectorAll('h2, small, button')].map((part) => part.textContent).join(' ');
    card.hidden = !text.replace('wallctl set', '').toLowerCase().includes(filter.value.toLowerCase());
  }
});

for (const button of document.querySelectorAll('button')) {
  button.addEventListener('click', async () => {
    await navigator.clipboard.writeText(button.textContent);
    document.querySelector('.copied')?.classList.remove('copied');
    button.classList.add('copied');
    notice.textContent = 'Copied. Paste it into a terminal.';
  });
}
