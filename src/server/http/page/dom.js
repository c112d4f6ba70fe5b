// The page's elements. Text only ever goes into them as text.

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/** Leaves the same text alone, which a screen reader would say again. @param {string} id @param {string} text */
export function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @param {string} id @param {unknown} isShown */
export function show(id, isShown) {
  element(id).hidden = !isShown;
}
