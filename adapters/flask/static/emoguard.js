/* emoguard's compose box: warns about a heated draft as it is typed, and offers send anyway, edit and cancel.
 *
 *   <form data-emoguard>…</form>
 *   <script src="https://your-service/emoguard.js"></script>
 *
 * It holds no key, and never keeps a message back when the service cannot be asked.
 */
(() => {
  "use strict";

  const ENDPOINT = new URL("v1/public/check", document.currentScript?.src || location.href).href;
  const LABELS = { send: "Send anyway", edit: "Edit", cancel: "Cancel" };
  const STYLE = `
    :where(.emoguard-warning:not([hidden])) {
      display: flex; flex-wrap: wrap; flex-basis: 100%; align-items: center; gap: 0.5em; box-sizing: border-box;
      margin: 0.5em 0; padding: 0.75em; border: 1px solid #d9a520; border-radius: 0.6em;
      background: #fff7e0; color: #4d3800;
    }
    :where(.emoguard-warning p) { flex: 1 1 100%; margin: 0; }
    :where(.emoguard-quote) {
      position: relative; flex: 1 1 100%; max-height: 4.5em; margin: 0; padding-left: 0.6em;
      border-left: 3px solid #d9a520; overflow-y: auto; overflow-wrap: anywhere; white-space: pre-wrap;
    }
    :where(.emoguard-quote mark) { border-radius: 0.2em; background: #ffd45e; color: #332500; font-weight: 600; }
    :where(.emoguard-warning button) { min-height: 44px; padding: 0 1em; font: inherit; cursor: pointer; }`;

  const attached = new WeakMap();
  const wellFormed = (_, value) => (typeof value === "string" && value.toWellFormed ? value.toWellFormed() : value);

  function addStyle() {
    if (!document.adoptedStyleSheets) return;
    const sheet = new CSSStyleSheet(); // unlike a <style>, it passes a strict Content-Security-Policy
    sheet.replaceSync(STYLE);
    document.adoptedStyleSheets = [sheet, ...document.adoptedStyleSheets];
  }

  /** The draft as text nodes, with a <mark> around each word. The service counts code points, as Array.from does. */
  function highlighted(draft, words) {
    const characters = Array.from(draft);
    const between = (start, end) => characters.slice(start, end).join("");
    const nodes = words.flatMap(({ start, end }, at) => [
      between(words[at - 1]?.end ?? 0, start),
      Object.assign(document.createElement("mark"), { textContent: between(start, end) }),
    ]);
    return [...nodes, between(words.at(-1).end)];
  }

  function makeWarning(labels, actions) {
    const box = Object.assign(document.createElement("div"), { className: "emoguard-warning", hidden: true });
    const message = box.appendChild(document.createElement("p"));
    message.setAttribute("role", "alert");
    const quote = box.appendChild(Object.assign(document.createElement("blockquote"), { className: "emoguard-quote" }));
    const buttons = {};
    for (const [name, action] of Object.entries(actions)) {
      const properties = { type: "button", className: `emoguard-${name}`, textContent: labels[name] };
      buttons[name] = box.appendChild(Object.assign(document.createElement("button"), properties));
      buttons[name].addEventListener("click", action);
    }
    const show = (verdict, draft) => {
      box.hidden = !verdict?.warn;
      const text = box.hidden ? "" : verdict.message;
      if (message.textContent !== text) message.textContent = text; // a screen reader announces each change
      quote.hidden = box.hidden || !verdict.words.length;
      quote.replaceChildren(...(quote.hidden ? [] : highlighted(draft, verdict.words)));
      quote.scrollTop = quote.firstElementChild?.offsetTop ?? 0;
    };
    return { box, buttons, show };
  }

  function attach(form, options = {}) {
    if (attached.has(form)) return attached.get(form);
    const {
      field = form.querySelector("textarea") ?? form.querySelector("input[type=text], input:not([type])"),
      endpoint = form.dataset.emoguard || ENDPOINT,
      context = () => [],
      mood = () => null,
      delay = 250,
      timeout = 2000,
      labels = {},
    } = options;
    if (!field) throw new Error("emoguard: the form has no text field; pass one as `field`");

    let asked = {}; // the latest request, and the promise of its verdict
    let timer, submitter;
    let approved = false;
    let deciding = false;

    const emit = (name, detail) => form.dispatchEvent(new CustomEvent(`emoguard:${name}`, { detail, bubbles: true }));
    const warning = makeWarning({ ...LABELS, ...labels }, { send, edit, cancel });
    form.append(warning.box);

    async function ask(body) {
      try {
        const response = await fetch(endpoint, {
          method: "POST",
          headers: { "Content-Type": "application/json" },
          body,
          credentials: "omit",
          signal: AbortSignal.timeout(timeout),
        });
        const answer = await response.json();
        if (!response.ok) throw new Error(answer.error.message);
        return answer;
      } catch (error) {
        if (asked.body === body) asked = {};
        emit("error", error);
        return null;
      }
    }

    /** A promise of the verdict on the draft as it stands: null if it is blank, or the service cannot be asked. */
    function check() {
      if (!field.value.trim()) return Promise.resolve(null);
      const draft = { text: field.value, context: context().slice(-2), mood: mood(), explain: true };
      const body = JSON.stringify(draft, wellFormed);
      if (asked.body !== body) asked = { body, verdict: ask(body) };
      return asked.verdict;
    }

    /** Shows the verdict and returns it; returns undefined if the draft changed meanwhile. */
    async function refresh() {
      clearTimeout(timer);
      const text = field.value;
      const verdict = await check();
      if (field.value !== text) return undefined;
      warning.show(verdict, text);
      emit("verdict", verdict);
      return verdict;
    }

    function dismiss() {
      clearTimeout(timer);
      if (warning.box.contains(document.activeElement)) field.focus();
      warning.show(null);
    }

    function send() {
      dismiss();
      approved = true;
      form.requestSubmit(submitter?.form === form ? submitter : undefined);
      approved = false;
      submitter = undefined;
    }

    function edit() {
      dismiss();
      field.focus();
    }

    function cancel() {
      // The prototype's setter, so that a framework that tracks the field sees the change.
      Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, "");
      field.dispatchEvent(new Event("input", { bubbles: true }));
      edit();
    }

    async function decide() {
      deciding = true;
      try {
        await new Promise((resolve) => setTimeout(resolve)); // a form cannot be submitted from its own submit event
        let verdict;
        while (verdict === undefined) verdict = await refresh();
        if (verdict?.warn) warning.buttons.edit.focus(); // so that a second Enter does not send it unread
        else send();
      } finally {
        deciding = false;
      }
    }

    field.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(refresh, field.value.trim() ? delay : 0);
    });
    form.addEventListener("reset", dismiss);
    form.addEventListener("keydown", (event) => event.key === "Escape" && !warning.box.hidden && edit());
    form.addEventListener(
      "submit",
      (event) => {
        if (approved || !field.value.trim()) return;
        event.preventDefault();
        event.stopImmediatePropagation(); // the page's own handlers see only a message that is being sent
        submitter = event.submitter;
        if (!deciding) decide();
      },
      { capture: true },
    );

    attached.set(form, { check });
    return attached.get(form);
  }

  const attachMarked = () => document.querySelectorAll("form[data-emoguard]").forEach((form) => attach(form));

  window.EmoGuard = { attach };
  addStyle();
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", attachMarked);
  else attachMarked();
})();
