"use strict";
// Keeps what is typed, and saves it as a hand-in. All words come from the page.
const page = document.querySelector("main").dataset;
const fields = [...document.querySelectorAll("[data-question]")];
const warning = document.getElementById("warning");
const status = document.getElementById("status");
const told = document.getElementById("told");
// The browser keeps the answers, and a copy of those that were last saved, for all of its tabs.
const store = JSON.stringify(["neurosim", page.assignment, page.student, page.draw]);
const savedStore = `${store} saved`;
const decimal = "[-+−–]?(\\d+[.,]?\\d*|[.,]\\d+)([eE][-+−–]?\\d{1,3})?";
const number = new RegExp(`^${decimal}(\\s*/\\s*${decimal})?$`);
let lastSaved = { answers: "[]", file: "" };

function answers() {
  const given = fields.filter((field) => (field.type === "radio" ? field.checked : field.value.trim()));
  return given.map((field) => [field.name, field.value.trim()]);
}

function hasUnsavedChanges() {
  return JSON.stringify(answers()) !== lastSaved.answers;
}

// The program reads the same forms when it marks: "- 1", "(-1)" and "—1" are all −1.
function isUnreadable(field) {
  const text = field.value.trim().replace(/^\(\s*(.*?)\s*\)$/, "$1").replace(/^[-\u2010-\u2015\u2212]\s*/, "-");
  return field.type === "text" && field.value.trim() !== "" && !number.test(text);
}

function usingStorage(action) {
  try {
    action();
  } catch (error) {
    warning.textContent = page.forgets;
    warning.hidden = false;
  }
}

function keptAnswers() {
  return new Map(JSON.parse(localStorage.getItem(store)));
}

// Only this field is written, so that what another tab has typed into the others stays.
function keep(field) {
  usingStorage(() => {
    const kept = keptAnswers();
    kept.set(field.name, field.value);
    localStorage.setItem(store, JSON.stringify([...kept]));
  });
  restore();
}

function restore() {
  // Once the browser has failed to keep an answer, the fields know more than it does.
  if (warning.hidden) {
    usingStorage(() => {
      const kept = keptAnswers();
      for (const field of fields.filter((each) => kept.has(each.name))) {
        const text = kept.get(field.name);
        if (field.type === "radio") field.checked = text === field.value;
        else if (field.value !== text) field.value = text;
      }
      lastSaved = JSON.parse(localStorage.getItem(savedStore)) || lastSaved;
    });
  }
  show();
}

function blankFields() {
  const given = new Map(answers());
  return fields.filter((field) => !given.has(field.name));
}

function listed(words, some) {
  const questions = [...new Set(some.map((field) => field.dataset.question))];
  return questions.length ? `${words} ${questions.join(", ")}.\n` : "";
}

function show() {
  const isUnsaved = hasUnsavedChanges();
  const hasSaved = lastSaved.file !== "";
  const blank = new Set(hasSaved ? blankFields() : []);
  for (const field of fields) {
    field.classList.toggle("missing", blank.has(field));
    if (field.type !== "radio") field.placeholder = blank.has(field) ? "?" : "";
    // Half of a number is no mistake while it is being typed.
    if (field !== document.activeElement) field.setAttribute("aria-invalid", isUnreadable(field));
  }
  const state = isUnsaved ? page.unsaved : hasSaved ? page.upToDate : "";
  if (status.textContent !== state) status.textContent = state;
  status.classList.toggle("unsaved", isUnsaved);
  let report = "";
  if (hasSaved) {
    report = listed(page.blank, [...blank]) + listed(page.unread, fields.filter(isUnreadable));
    report += isUnsaved ? page.saveAgain : `${page.saved} ${lastSaved.file}`;
  }
  if (told.textContent !== report) told.textContent = report;
}

// Such as "2027-01-02T16:36:05.120+01:00": the student's own time, and its distance from UTC.
function timeNow() {
  const now = new Date();
  const ahead = -now.getTimezoneOffset();
  const local = new Date(now.getTime() + ahead * 60000).toISOString().slice(0, -1);
  const zone = new Date(Math.abs(ahead) * 60000).toISOString().slice(11, 16);
  return `${local}${ahead < 0 ? "-" : "+"}${zone}`;
}

function save() {
  restore();
  const saved = timeNow();
  const work = { student: page.student, draw: Number(page.draw), answers: answers() };
  const text = JSON.stringify({ assignment: page.assignment, work, saved });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = `${page.file} ${saved.slice(0, 19).replace("T", " ").replace(/:/g, ".")}.json`;
  link.click();
  lastSaved = { answers: JSON.stringify(work.answers), file: link.download };
  usingStorage(() => localStorage.setItem(savedStore, JSON.stringify(lastSaved)));
  show();
  told.scrollIntoView();
}

function start() {
  fields.forEach((field, place) => {
    field.addEventListener("input", () => keep(field));
    field.addEventListener("blur", show);
    field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && field.type === "text" && fields[place + 1]) {
        event.preventDefault();
        fields[place + 1].focus();
      }
    });
  });
  for (const event of ["storage", "focus", "pageshow"]) addEventListener(event, restore);
  addEventListener("beforeunload", (event) => {
    if (!warning.hidden && hasUnsavedChanges()) event.preventDefault();
  });
  document.getElementById("save").addEventListener("click", save);
  // This finds out at once whether the browser keeps anything.
  usingStorage(() => localStorage.setItem(`${store} works`, "yes"));
  restore();
  document.body.dataset.started = "yes";
}

for (const part of document.querySelectorAll("#how, footer")) part.hidden = false;
warning.hidden = true;
// If a page opened from a file uses the storage while it is still loading, Chromium now and then
// gives it an empty one that keeps nothing.
addEventListener("load", () => setTimeout(start, 200));
