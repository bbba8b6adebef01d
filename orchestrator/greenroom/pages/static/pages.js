// Every page works without this. It opens entries in place, keeps an open world's pages live, and finds the session.
"use strict";

const page = document.body.dataset;
const PULSE_MS = 700;

async function fetchPage(url) {
  const answer = await fetch(url);
  if (!answer.ok) throw new Error(answer.status);
  return new DOMParser().parseFromString(await answer.text(), "text/html");
}

// Unlike a cookie, this storage belongs to one port. It lets a link without the session's place find its way.
function findSession() {
  if (page.place && !page.signIn) localStorage.setItem("place", page.place);
  if (page.signIn === undefined) return;
  const place = localStorage.getItem("place");
  localStorage.removeItem("place");
  if (place && place !== page.signIn) location.replace(place + page.onward + location.hash);
}

async function openEntry({ target }) {
  const box = target.open && target.querySelector(":scope > [data-load]");
  if (!box) return;
  const entry = (await fetchPage(box.dataset.load)).querySelector(".entry");
  delete box.dataset.load;
  box.replaceChildren(entry);
}

function confirmClick(event) {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
}

// A region is swapped only if the server drew it differently, and keeps what was typed, opened and focused in it.
const drawn = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.innerHTML]));

function swap(region, fresh) {
  if (!fresh || drawn.get(region.id) === fresh.innerHTML) return;
  drawn.set(region.id, fresh.innerHTML);
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const kept = [...region.querySelectorAll("details[id][open], input[id], textarea[id], select[id]")];
  region.replaceChildren(...fresh.childNodes);
  for (const old of kept) {
    const twin = document.getElementById(old.id);
    if (twin && old.parentElement?.classList.contains("fold")) twin.open = true;
    else twin?.replaceWith(old);
  }
  if (focused) sameAs(focused, region)?.focus({ preventScroll: true });
}

function sameAs(old, region) {
  if (old.isConnected) return old;
  if (old.id) return document.getElementById(old.id);
  if (old.href) return [...region.querySelectorAll("a")].find((link) => link.href === old.href);
  return document.getElementById(old.parentElement?.id)?.querySelector("summary");
}

async function follow() {
  const stale = document.getElementById("stale");
  while (page.beat.endsWith("+")) {
    await new Promise((wake) => setTimeout(wake, PULSE_MS));
    if (document.hidden) continue;
    try {
      const answer = await fetch(page.pulse);
      if (!answer.ok) throw new Error(answer.status);
      const beat = await answer.text();
      if (beat !== page.beat) {
        const fresh = await fetchPage(page.self);
        for (const region of document.querySelectorAll("[data-live]")) swap(region, fresh.getElementById(region.id));
        page.beat = beat;
      }
      stale.hidden = true;
    } catch {
      stale.hidden = false;
    }
  }
}

document.addEventListener("toggle", openEntry, true);
document.addEventListener("submit", confirmClick);
if (page.pulse) follow();
findSession();
