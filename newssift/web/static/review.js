// The review queue's keys. Without this script its buttons still work, as plain forms.
const LEAST_SAVING_MS = 350; // so that the second of two hasty presses finds the first still under way
const cards = [...document.querySelectorAll(".queue > li")];
const bar = document.querySelector(".keys");
const status = document.querySelector("#status");
const undoButton = document.querySelector("#undo");
const left = document.querySelector("#left");
// Reviews to undo, oldest first. They outlast a batch, so that its last one can be undone too.
const done = JSON.parse(sessionStorage.getItem("undoable") ?? "[]");
let current;
let busy = false;

// Whether at least half of the card shows, or it fills half of the window.
function isInView(card) {
  const { top, bottom, height } = card.getBoundingClientRect();
  const start = Math.max(0, bar.getBoundingClientRect().bottom);
  return Math.min(bottom, innerHeight) - Math.max(top, start) >= Math.min(height, innerHeight - start) / 2;
}

function choose(card) {
  current?.removeAttribute("aria-current");
  current = card;
  card?.setAttribute("aria-current", "true");
  history.replaceState(card?.id, "");
}

function go(card) {
  card.style.scrollMarginTop = `${bar.offsetHeight + 8}px`;
  card.scrollIntoView({ block: card === cards[0] ? "nearest" : "start" });
  card.focus({ preventScroll: true });
  choose(card);
}

function followScrolling() {
  if (!current || !isInView(current)) choose(cards.find(isInView));
}

function step(by) {
  const card = cards[cards.indexOf(current) + by];
  if (card) go(card);
  else if (by > 0 && cards.length) {
    busy = true; // keys pressed while the next batch loads are not meant for this one
    document.querySelector("#more").click();
  }
}

// Gives the review as it now stands, and whether that is this one; or nothing if the article is gone.
async function save(action, review, seen) {
  const card = cards.find((card) => card.querySelector("form").getAttribute("action") === action);
  const body = new URLSearchParams({ review, seen });
  status.textContent = "Saving…";
  busy = true;
  card?.setAttribute("aria-busy", "true");
  try {
    const [answer] = await Promise.all([
      fetch(action, { method: "POST", body, headers: { Accept: "application/json" } }),
      new Promise((resolve) => setTimeout(resolve, LEAST_SAVING_MS)),
    ]);
    if (answer.status === 404) return void (status.textContent = "That article has been forgotten.");
    const saved = await answer.json();
    if (card) show(card, saved);
    const did = saved.label ? `reviewed it as ${saved.label}` : "withdrew the review";
    if (!answer.ok) status.textContent = `Nothing was changed: somebody else ${did} in the meantime.`;
    return answer.ok && { ...saved, card };
  } catch (error) {
    status.textContent = "Not saved. Reload the page to see why.";
    throw error;
  } finally {
    busy = false;
    card?.removeAttribute("aria-busy");
  }
}

function show(card, { label, stamp, decision, decided_by }) {
  const badge = card.querySelector(".badge");
  const change = (decision === "review") - badge.classList.contains("review");
  if (left.dataset.exact) left.textContent = (left.dataset.exact = +left.dataset.exact + change).toLocaleString("en");
  if (label) card.dataset.review = label;
  else delete card.dataset.review;
  card.querySelector("[name=seen]").value = stamp;
  card.querySelector(".reason span").textContent = decided_by;
  for (const button of card.querySelectorAll("button")) button.ariaPressed = button.value === label;
  badge.replaceWith(document.querySelector(`#badges .${decision}`).cloneNode(true));
}

function remember() {
  sessionStorage.setItem("undoable", JSON.stringify(done));
  undoButton.hidden = !done.length;
}

async function review(card, label) {
  const form = card.querySelector("form");
  const [action, before, seen] = [form.getAttribute("action"), card.dataset.review ?? "none", form.seen.value];
  const saved = await save(action, label, seen);
  if (!saved) return;
  done.push({ action, before, seen, stamp: saved.stamp });
  remember();
  status.textContent = `Saved as ${label}.`;
  choose(card);
  step(1);
}

async function undo() {
  if (!done.length) return;
  const { action, before, seen, stamp } = done.at(-1);
  const saved = await save(action, before, stamp);
  done.pop(); // also if it cannot be undone, so that the earlier ones can
  // A review that is put back has a new stamp.
  for (const each of done) if (saved && each.action === action && each.stamp === seen) each.stamp = saved.stamp;
  remember();
  if (!saved) return;
  status.textContent = "Undone.";
  if (saved.card) go(saved.card);
  else location.assign(action.replace(/\/review$/, "")); // it was in an earlier batch
}

// A key acts on the marked article, and only while that is in view.
function onMarked(action) {
  if (current && isInView(current)) return action(current);
  followScrolling();
}

const keys = new Map([
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["f", () => onMarked((card) => review(card, "fake"))],
  ["r", () => onMarked((card) => review(card, "reputable"))],
  ["o", () => onMarked((card) => card.querySelector(".headline a").click())],
  ["u", undo],
]);

async function unlessBusy(action) {
  if (!busy) await Promise.resolve(action()).catch(() => {}); // `save` has said what went wrong
}

document.addEventListener("keydown", (event) => {
  const action = keys.get(event.key.toLowerCase());
  if (action && !(event.ctrlKey || event.metaKey || event.altKey || event.repeat)) {
    event.preventDefault();
    unlessBusy(action);
  }
});
// The second click of a double click would land on whatever the first has moved under the pointer.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());
for (const card of cards) {
  card.addEventListener("focusin", () => choose(card));
  card.addEventListener("submit", (event) => {
    event.preventDefault();
    unlessBusy(() => review(card, event.submitter.value));
  });
}
undoButton.addEventListener("click", (event) => event.detail > 1 || unlessBusy(undo));
addEventListener("scroll", followScrolling);
remember();

// After Back or a reload, the reviewed articles are gone, so the old scroll position would show another.
history.scrollRestoration = "manual";
if (cards.length) go(cards.find((card) => card.id === history.state) ?? cards[0]);
