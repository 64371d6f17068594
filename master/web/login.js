// The login page. What is typed never reaches the address bar, and the page that a shared link names stays there.
const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const field = /** @type {HTMLInputElement} */ (document.getElementById("token"));
const refusal = /** @type {HTMLElement} */ (document.getElementById("refusal"));

/** @param {Event} event */
async function logIn(event) {
  event.preventDefault();
  refusal.textContent = "";
  const url = `login?token=${encodeURIComponent(field.value)}`;
  const response = await fetch(url, { redirect: "manual" }).catch(() => null);
  if (response && response.type === "opaqueredirect") {
    location.reload();
    return;
  }
  refusal.textContent = response ? "That is not this farm's token." : "The master does not answer.";
  field.select();
}

history.replaceState(null, "", `./${location.hash}`);
form.addEventListener("submit", logIn);

export {};
