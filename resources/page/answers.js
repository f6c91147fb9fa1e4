"use strict";
// Keeps what is typed, and saves it as a hand-in. All words come from the page.
const page = document.querySelector("main").dataset;
const fields = [...document.querySelectorAll("[data-question]")];
const warning = document.getElementById("warning");
const store = JSON.stringify(["neurosim", page.assignment, page.student, page.draw]);
const decimal = "[-+−–]?(\\d+[.,]?\\d*|[.,]\\d+)([eE][-+−–]?\\d{1,3})?";
const number = new RegExp(`^${decimal}(\\s*/\\s*${decimal})?$`);

function answers() {
  const given = fields.filter((field) => (field.type === "radio" ? field.checked : field.value.trim()));
  return given.map((field) => [field.name, field.value.trim()]);
}

function isUnreadable(field) {
  return field.type === "text" && field.value.trim() !== "" && !number.test(field.value.trim());
}

function keep() {
  try {
    localStorage.setItem(store, JSON.stringify(answers()));
    warning.hidden = true;
  } catch (error) {
    warning.textContent = page.forgets;
    warning.hidden = false;
  }
}

function restore() {
  try {
    const kept = new Map(JSON.parse(localStorage.getItem(store)));
    for (const field of fields.filter((each) => kept.has(each.name))) {
      if (field.type === "radio") field.checked = kept.get(field.name) === field.value;
      else field.value = kept.get(field.name);
    }
  } catch (error) {
    // `keep` says so.
  }
}

function listed(words, some) {
  const questions = [...new Set(some.map((field) => field.dataset.question))];
  return questions.length ? `${words} ${questions.join(", ")}.\n` : "";
}

function save() {
  const work = { student: page.student, draw: Number(page.draw), answers: answers() };
  const link = document.createElement("a");
  const text = JSON.stringify({ assignment: page.assignment, work });
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = page.file;
  link.click();
  const given = new Map(work.answers);
  const told = document.getElementById("told");
  told.textContent =
    listed(page.blank, fields.filter((field) => !given.has(field.name))) +
    listed(page.unread, fields.filter(isUnreadable)) +
    `${page.saved} ${page.file}`;
  told.scrollIntoView();
}

restore();
keep();
fields.forEach((field, place) => {
  field.addEventListener("input", keep);
  field.addEventListener("change", () => field.setAttribute("aria-invalid", isUnreadable(field)));
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && field.type === "text" && fields[place + 1]) {
      event.preventDefault();
      fields[place + 1].focus();
    }
  });
});
addEventListener("beforeunload", (event) => {
  if (!warning.hidden && answers().length) event.preventDefault();
});
document.getElementById("save").addEventListener("click", save);
document.querySelector("footer").hidden = false;
