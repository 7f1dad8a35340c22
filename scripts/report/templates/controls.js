// Adds sorting, filtering and copying. Without it, the page is whole but has no such controls.
"use strict";

const FEWEST_ROWS_TO_FILTER = 6;
const collator = new Intl.Collator("en", { numeric: true });

function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function sortBy(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const byText = (one, other) => sign * collator.compare(one.textContent, other.textContent);
  // A cell with no number stays last, either way.
  const lacks = (cell) => cell.dataset.value === undefined;
  const byNumber = (one, other) =>
    lacks(one) || lacks(other) ? lacks(one) - lacks(other) : sign * (one.dataset.value - other.dataset.value);
  const compare = heading.classList.contains("number") ? byNumber : byText;
  const column = heading.cellIndex;
  const body = table.tBodies[0];
  body.append(...[...body.rows].sort((one, other) => compare(one.cells[column], other.cells[column])));
}

function addSorting(table) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = make("button", { textContent: heading.textContent });
    button.addEventListener("click", () => sortBy(table, heading));
    heading.replaceChildren(button);
  }
}

function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  if (rows.length < FEWEST_ROWS_TO_FILTER) return;
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" "));
  const box = make("input", { type: "search", placeholder: "Filter", autocapitalize: "none" });
  box.setAttribute("aria-label", `Filter: ${table.parentElement.getAttribute("aria-label")}`);
  const count = make("output");
  const filter = () => {
    const words = box.value.toLowerCase().split(/\s+/);
    rows.forEach((row, index) => (row.hidden = !words.every((word) => texts[index].includes(word))));
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  box.addEventListener("input", filter);
  filter();
  const bar = make("p", { className: "filter" });
  bar.append(box, count);
  table.parentElement.before(bar);
}

function addCopying(command) {
  const button = make("button", { textContent: "Copy" });
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected"; // Some browsers keep the clipboard from a file.
    }
  });
  const line = make("div", { className: "copyable" });
  command.replaceWith(line);
  line.append(command, button);
}

for (const table of document.querySelectorAll("table")) {
  addSorting(table);
  addFilter(table);
}
document.querySelectorAll(".command").forEach(addCopying);
