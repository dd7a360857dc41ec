// Every page works without this script. It keeps live parts fresh, and sends chat without a reload.
"use strict";

const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const controls = (part) => [...part.querySelectorAll("a, button, input, textarea, summary, [tabindex]")];
const isTyping = (part) => [...part.querySelectorAll("input:not([type=hidden]), textarea")].some((field) => field.value !== field.defaultValue);
const identity = (control) => [control.closest("[id]")?.id, control.form?.getAttribute("action"), control.tagName, control.name, control.href ?? (control.form && control.textContent)].join();
const alike = (part, what) => controls(part).filter((control) => identity(control) === what);

// redraw keeps the reader's place: what is unfolded, the focus, and the end of a chat.
function redraw(part, html) {
  const unfolded = [...part.querySelectorAll("details[id][open]")].map((details) => details.id);
  const focused = part.contains(document.activeElement) && identity(document.activeElement);
  const nth = alike(part, focused).indexOf(document.activeElement);
  const scroller = part.closest(".scroller");
  const atEnd = scroller && scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  part.innerHTML = html;
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  if (focused) (alike(part, focused)[nth] ?? part).focus({ preventScroll: true }); // never a neighbour, which might approve something else
  if (atEnd) scroller.scrollTop = scroller.scrollHeight;
}

async function follow(part) {
  const offline = document.getElementById("offline");
  for (;;) {
    // A browser has few connections to one host, so a hidden tab holds none.
    while (document.hidden) await new Promise((done) => document.addEventListener("visibilitychange", done, { once: true }));
    const hiding = new AbortController();
    document.addEventListener("visibilitychange", () => hiding.abort(), { signal: hiding.signal });
    try {
      const answer = await fetch(part.dataset.live, { headers: { "Reins-Seen": part.dataset.seen }, signal: hiding.signal });
      if (answer.status === 401 || answer.status === 404) return location.reload();
      if (!answer.ok) throw new Error(answer.statusText);
      offline.hidden = true;
      if (answer.status === 200 && isTyping(part)) {
        await pause(1000);
      } else if (answer.status === 200) {
        redraw(part, await answer.text());
        part.dataset.seen = answer.headers.get("Reins-Seen");
      }
      await pause(200);
    } catch {
      if (hiding.signal.aborted) continue;
      await pause(1000);
      offline.hidden = false;
      part.dataset.seen = ""; // so that the first answer comes at once
    } finally {
      hiding.abort();
    }
  }
}

function compose(form) {
  const box = form.querySelector("textarea");
  box.addEventListener("keydown", (key) => {
    if (key.key !== "Enter" || key.shiftKey || key.isComposing || key.keyCode === 229) return; // Enter also ends a word of pinyin
    key.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new URLSearchParams(new FormData(form));
    box.value = "";
    const answer = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
    if (answer?.type === "opaqueredirect") return box.focus();
    box.value = body.get(box.name) + box.value;
    if (answer) form.submit(); // to show why
  });
}

document.querySelectorAll("[data-live]").forEach(follow);
document.querySelectorAll("form.composer").forEach(compose);
document.querySelectorAll(".scroller").forEach((scroller) => (scroller.scrollTop = scroller.scrollHeight));

// On a phone the menu scrolls sideways.
const reveal = (link) => link?.parentElement.scrollTo({ left: link.offsetLeft - 120 });
reveal(document.querySelector(".side nav [aria-current]"));
document.querySelector(".side nav")?.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && reveal(target));
