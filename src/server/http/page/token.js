// Asks a person for the server's token.

import { element, input, write } from "./dom.js";

const dialog = () => /** @type {HTMLDialogElement} */ (element("token-dialog"));

/** Without what comes along when it is copied from a command or a letter. @param {string} pasted */
const bare = (pasted) =>
  pasted
    .replace(/^[\s"'`“”„‘’«»\u200b]+|[\s"'`“”„‘’«»\u200b]+$/g, "")
    .replace(/^(authorization:\s*)?bearer\s+["'`“”„‘’«»]?/i, "");

/** @param {boolean} wasRefused whether a token has been tried */
export function askForToken(wasRefused) {
  write("token-problem", wasRefused ? "The server did not accept that token." : "");
  dialog().showModal();
  input("token").select();
}

/** @param {(token: string) => void} take */
export function watchToken(take) {
  element("token-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const token = bare(input("token").value);
    const odd = /[^ -~]/u.exec(token);
    if (odd || !token) {
      write("token-problem", odd ? `A token can't have “${odd[0]}” in it. Copy it again, from plain text.` : "That is empty.");
      return;
    }
    dialog().close();
    take(token);
  });
}
