/* global document, navigator */

document.querySelector('input').addEventListener('input', ({ target }) => {
  for (const card of document.querySelectorAll('li')) {
    const text = [...card.querySelectorAll('h2, small, button')].map((part) => part.textContent).join(' ');
    card.hidden = !text.replace('wallctl set', '').toLowerCase().includes(target.value.toLowerCase());
  }
});

for (const button of document.querySelectorAll('button')) {
  button.addEventListener('click', async () => {
    await navigator.clipboard.writeText(button.textContent);
    document.querySelector('.copied')?.classList.remove('copied');
    button.classList.add('copied');
    document.querySelector('[role=status]').textContent = 'Copied. Paste it into a terminal.';
  });
}
