// Patient text reaches the page only through textContent.
const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
let task = location.hash === "#sections" ? "sections" : "sentences";
let state = null;
let answer = {};
let isBusy = false;

async function call(method, path, { query = {}, body } = {}) {
  const address = `${path}?${new URLSearchParams({ token, task, ...query })}`;
  const response = await fetch(address, { method, body: JSON.stringify(body) }).catch(() => {
    throw new Error("adrd label has stopped, so that was not saved. Start it again and open its new address.");
  });
  const content = await response.json();
  if (!response.ok) throw new Error(content.error);
  return content;
}

// One thing at a time: a key pressed while a passage is on its way must not answer it unseen.
async function attempt(work) {
  if (isBusy) return;
  isBusy = true;
  try {
    await work();
    byId("error").hidden = true;
  } catch (error) {
    Object.assign(byId("error"), { textContent: error.message, hidden: false });
  } finally {
    isBusy = false;
  }
}

function make(tag, text = "", ...children) {
  const element = document.createElement(tag);
  element.textContent = text;
  element.append(...children);
  return element;
}

const fieldNames = () => Object.keys(state.task.fields);
const blank = () => Object.fromEntries(fieldNames().map((name) => [name, state.task.answers[0]]));

async function load(back = 0) {
  state = await call("GET", "/passage", { query: { back } });
  const { passage } = state;
  answer = { ...blank(), ...passage?.guess, ...passage?.answer };
  for (const tab of document.querySelectorAll("nav button")) tab.ariaPressed = tab.dataset.task === task;
  byId("progress").textContent =
    `${state.labeller}: ${state.n_own} saved. Everyone: ${state.n_all}, of which ${state.n_random} random.`;
  byId("rules").replaceChildren(...state.task.rules.map((rule) => make("li", rule)));
  const kappas = state.agreement.map((row) => `${row.field} ${row.kappa?.toFixed(2) ?? "undefined"}`);
  byId("agreement").textContent = kappas.length
    ? `Agreement between labellers (Fleiss' κ; shared passages: ${state.agreement[0].n_passages}): ${kappas.join(", ")}.`
    : "";
  byId("empty").hidden = Boolean(passage);
  document.querySelector("main").hidden = !passage;
  if (!passage) return;
  byId("origin").textContent = describeOrigin(passage);
  for (const part of ["before", "after"]) byId(part).textContent = passage[part];
  byId("passage").textContent = passage.text;
  byId("note").scrollTop = byId("passage").offsetTop - byId("note").offsetTop - 150;
  byId("forward").disabled = !state.back;
  drawFields();
}

function describeOrigin(passage) {
  if (state.back) return `Your earlier answer, ${state.back} back. Saving replaces it.`;
  if (passage.is_random) return "A random passage that measures the model, so its guess is hidden.";
  if (!passage.guess) return "A passage that will train the model.";
  return "The model is least sure of this one. Its guess is filled in and outlined.";
}

function drawFields() {
  const rows = fieldNames().map((name, place) => {
    const buttons = state.task.answers.map((value) => {
      const button = Object.assign(make("button", value), { value, ariaPressed: answer[name] === value });
      button.classList.toggle("guess", state.passage.guess?.[name] === value);
      button.onclick = () => choose({ [name]: value });
      return button;
    });
    const title = make("div", "", make("b", name), make("small", state.task.fields[name]));
    const key = make("kbd", task === "sections" ? "N / Y" : place + 1);
    return Object.assign(make("div", "", key, title, ...buttons), { className: "field", id: `field-${name}` });
  });
  byId("fields").replaceChildren(...rows);
}

function choose(changes) {
  Object.assign(answer, changes);
  drawFields();
}

function cycle(name) {
  const { answers } = state.task;
  if (name) choose({ [name]: answers[(answers.indexOf(answer[name]) + 1) % answers.length] });
}

const submit = (given) =>
  attempt(async () => {
    await call("POST", "/answer", { body: { key: state.passage.key, answer: given } });
    await load();
  });

async function followTraining(method = "GET") {
  const training = await call(method, "/training");
  byId("training").textContent = training.message;
  byId("retrain").disabled = training.is_running;
  if (training.is_running) setTimeout(followTraining, 1000);
  else if (training.message && !state?.passage) attempt(load);
}

const actions = {
  save: () => submit(answer),
  skip: () => submit({}),
  clear: () => choose(blank()),
  back: () => attempt(() => load(state.back + 1)),
  forward: () => attempt(() => load(Math.max(state.back - 1, 0))),
  retrain: () => attempt(() => followTraining("POST")),
};
const shortcuts = { enter: "save", s: "skip", 0: "clear", arrowleft: "back", arrowright: "forward", r: "retrain" };

for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
for (const tab of document.querySelectorAll("nav button")) {
  tab.onclick = () =>
    attempt(() => {
      location.hash = task = tab.dataset.task;
      return load();
    });
}
// After a click, Enter must save rather than press that button again.
document.addEventListener("click", (event) => event.detail && document.activeElement.blur());
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isBusy || !state) return;
  if (key === "enter" && event.target.tagName === "BUTTON") return;
  if (!state.passage && !["r", "arrowleft"].includes(key)) return;
  if (Object.hasOwn(shortcuts, key)) actions[shortcuts[key]]();
  else if (/^[1-9]$/.test(key)) cycle(fieldNames()[key - 1]);
  else if (task === "sections" && ["y", "n"].includes(key)) submit({ decline: key === "y" ? "yes" : "no" });
  else return;
  event.preventDefault();
});

attempt(async () => {
  await load();
  await followTraining();
});
