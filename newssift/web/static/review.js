// The review queue's keys. Without this script its buttons still work, as plain forms.
const cards = [...document.querySelectorAll(".queue > li")];
const status = document.querySelector("#status");
const undoButton = document.querySelector("#undo");
const more = document.querySelector("#more");
// Reviews to undo, oldest first. They outlast a batch, so that its last one can be undone too.
const done = JSON.parse(sessionStorage.getItem("reviews") ?? "[]");
let current = cards[0];
let turn = Promise.resolve();

// Keys can come faster than answers. Each action waits for the last, so it meets the article it was meant for.
function inTurn(action) {
  turn = turn.then(action).catch(() => {
    status.textContent = "Not saved. Reload the page to see why.";
  });
}

function go(card) {
  current = card;
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: card === cards[0] ? "nearest" : "start" });
}

function step(by) {
  const card = cards[cards.indexOf(current) + by];
  if (card) go(card);
  else if (by > 0 && more) {
    current = undefined; // keys pressed while the next batch loads are not meant for this one
    more.click();
  }
}

async function save(action, review) {
  const body = new URLSearchParams({ review });
  const answer = await fetch(action, { method: "POST", body, headers: { Accept: "application/json" } });
  if (!answer.ok) throw new Error(answer.statusText);
  const saved = await answer.json();
  const card = cards.find((card) => actionOf(card) === action);
  if (card) show(card, saved);
  return card;
}

function actionOf(card) {
  return card.querySelector("form").getAttribute("action");
}

function show(card, { review, decision }) {
  if (review) card.dataset.review = review;
  else delete card.dataset.review;
  for (const button of card.querySelectorAll("button")) button.ariaPressed = button.value === review;
  card.querySelector(".badge").replaceWith(document.querySelector(`#badges .${decision}`).cloneNode(true));
  // Reviewed articles leave the queue, so the next batch starts after only those that were passed over.
  const passed = cards.filter((card) => !card.dataset.review).length;
  if (more) more.search = `skip=${Number(more.dataset.skipped) + passed}`;
}

function remember() {
  sessionStorage.setItem("reviews", JSON.stringify(done));
  undoButton.hidden = !done.length;
}

async function review(card, label) {
  if (!card) return;
  const before = card.dataset.review ?? "none";
  await save(actionOf(card), label);
  done.push({ action: actionOf(card), before });
  remember();
  status.textContent = `Saved as ${label}.`;
  current = card;
  step(1);
}

async function undo() {
  if (!done.length) return;
  const { action, before } = done.at(-1);
  const card = await save(action, before);
  done.pop();
  remember();
  status.textContent = "Undone.";
  if (card) go(card);
  else location.assign(action.replace(/\/review$/, "")); // it was in an earlier batch
}

const keys = new Map([
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["f", () => review(current, "fake")],
  ["r", () => review(current, "reputable")],
  ["u", undo],
  ["o", () => current?.querySelector(".headline a").click()],
]);

document.addEventListener("keydown", (event) => {
  const action = keys.get(event.key.toLowerCase());
  if (action && !(event.ctrlKey || event.metaKey || event.altKey || event.repeat)) {
    event.preventDefault();
    inTurn(action);
  }
});

for (const card of cards) {
  card.addEventListener("focusin", () => (current = card));
  card.addEventListener("submit", (event) => {
    event.preventDefault();
    inTurn(() => review(card, event.submitter.value));
  });
}
undoButton.addEventListener("click", () => inTurn(undo));
remember();
current?.focus({ preventScroll: true });
