/* The live page. It keeps the chat and the mood itself, so the service stores nothing. */
(() => {
  "use strict";

  const EMOTIONS = ["anger", "sadness", "fear", "surprise", "joy", "love", "thankfulness"];
  const REPLIES = {
    default: "Thanks. What else can I help with?",
    deescalate: "That should not have happened. Let me look into it right now.",
    comfort: "I am sorry to hear that. Take your time.",
    reassure: "Let us go through it together, one step at a time.",
    celebrate: "That is great to hear!",
    human: "Let me bring in a person who can help.",
  };
  const SHOWN_MOODS = 20;
  const SHOWN_MESSAGES = 200;

  const byId = (id) => document.getElementById(id);
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const [form, draft, log, status] = ["compose", "draft", "log", "status"].map(byId);

  let turns = [];
  let moods = [];
  let lastReading = null;

  function addBar(parent, name) {
    const bar = element("progress", { id: `bar-${name}`, max: 1, value: 0, className: name });
    const figure = element("span", { textContent: "0%" });
    parent.append(element("label", { htmlFor: bar.id, textContent: name }), bar, figure);
    return (value) => {
      bar.value = value;
      figure.textContent = `${Math.round(100 * value)}%`;
    };
  }

  const setHeated = addBar(byId("heated"), "heated");
  const setEmotion = Object.fromEntries(EMOTIONS.map((name) => [name, addBar(byId("emotions"), name)]));

  function showReading(reading) {
    const name = !reading ? "nothing yet" : !reading.readable ? "cannot read it" : reading.label;
    Object.assign(byId("label"), { textContent: name === "others" ? "neutral" : name, className: `tag ${reading?.label}` });
    setHeated(reading?.heated ?? 0);
    for (const emotion of EMOTIONS) setEmotion[emotion](reading?.emotions[emotion] ?? 0);
  }

  function showMoods() {
    const { feeling, trend } = moods.at(-1);
    Object.assign(byId("mood"), { textContent: `${feeling}, ${trend}`, className: `tag ${feeling}` });
    const step = 238 / Math.max(moods.length - 1, 4);
    const points = moods.map((mood, at) => [50 + at * step, 168 - 156 * mood.level]);
    byId("line").setAttribute("points", points.join(" "));
    const dots = points.map(([cx, cy], at) => {
      const dot = document.createElementNS("http://www.w3.org/2000/svg", "circle");
      for (const [name, value] of Object.entries({ cx, cy, r: 5, class: moods[at].feeling })) dot.setAttribute(name, value);
      return dot;
    });
    byId("dots").replaceChildren(...dots);
    byId("timeline").setAttribute("aria-label", `Mood timeline: ${moods.map((mood) => mood.feeling).join(", ")}`);
  }

  const scrollToEnd = () => log.scrollTo(0, log.scrollHeight);

  function addMessage(speaker, text, note) {
    const message = element("div", { className: `message ${speaker}` });
    message.append(element("p", { textContent: text }));
    if (note) message.append(element("small", { textContent: note }));
    log.append(message);
    if (log.children.length > SHOWN_MESSAGES) log.firstElementChild.remove();
    turns = [...turns.slice(-1), text.slice(-200)];
    scrollToEnd();
  }

  const box = EmoGuard.attach(form, { context: () => turns, mood: () => moods.at(-1) });

  form.addEventListener("emoguard:verdict", ({ detail: verdict }) => {
    if (verdict) status.textContent = "";
    showReading(verdict?.reading ?? lastReading);
  });
  form.addEventListener("emoguard:error", ({ detail: error }) => {
    status.textContent = `Messages are not being checked: ${error.message}`;
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!draft.value.trim()) return;
    const checked = box.check();
    addMessage("you", draft.value.trim());
    form.reset();
    const verdict = await checked;
    if (!verdict) return;
    lastReading = verdict.reading;
    moods = [...moods.slice(1 - SHOWN_MOODS), verdict.mood];
    showReading(lastReading);
    showMoods();
    addMessage("bot", REPLIES[verdict.route] ?? REPLIES.default, `route: ${verdict.route}`);
  });
  draft.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  new ResizeObserver(scrollToEnd).observe(log); // the warning takes room from it
})();
